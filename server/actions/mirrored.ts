/** Why a target that mirrors another system cannot be changed here. */
export const mirroredExcuse = 'It is a read-only copy from another system. Act on it there.';
