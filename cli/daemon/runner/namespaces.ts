import { spawnSync } from 'node:child_process';
import { createScratch, removeParentOf, removeScratch } from '../workspace/scratch';

/** Turns a command into one that runs confined, and that sees none of the `hidden` folders. */
export type Confine = (command: string[], scratch: string, hidden: string[]) => string[];

/**
 * The first process of a command's namespaces. All the others end when it does, and none can leave.
 * Its arguments are the scratch folder, the folders to hide, `--`, and the command.
 */
const init = `
set -e
# Number processes from this one's number outside, or commands that run at once would all have the same $$.
read -r signalbox_pid signalbox_rest < /proc/self/stat
mount -t proc -o nosuid,nodev,noexec proc /proc
{ echo "$signalbox_pid" > /proc/sys/kernel/ns_last_pid; } 2> /dev/null || true

# Hide the other attempts' scratch folders, and bring this one's back.
signalbox_dir=$PWD
cd "$1"
mount -t tmpfs -o mode=700 tmpfs "\${1%/*}"
mkdir "$1"
mount --no-canonicalize --bind . "$1"

# In a user namespace root's files seem to be nobody's, and ssh refuses to include such a file. It gets copies.
if [ -d /etc/ssh/ssh_config.d ] && [ ! -O /etc/ssh/ssh_config.d ] && cp -RL /etc/ssh/ssh_config.d "$1/../ssh" 2> /dev/null
then mount --bind "$1/../ssh" /etc/ssh/ssh_config.d; fi

shift
while [ "$1" != -- ]; do mount -t tmpfs -o ro,mode=500 tmpfs "$1"; shift; done
shift
cd "$signalbox_dir"
set +e

# The shell's own report of a killed child must not pass for the command's output.
exec 3>&2 2> /dev/null
(exec "$@" 2>&3 3>&-)
signalbox_code=$?

# A "tee" that the command left behind gets a second to pass on the last of its output.
for signalbox_tick in 1 2 3 4 5 6 7 8 9 10; do kill -0 -1 || break; sleep 0.1; done
exit "$signalbox_code"`;

/** What a container keeps by default. Root stays root over files and users, and cannot undo the mounts. */
const rootKeeps =
  'chown dac_override fowner fsetid kill setgid setuid setfcap net_bind_service net_raw sys_chroot audit_write';

/** For each way of getting namespaces: the flags of `unshare`, and what then takes away the power over them. */
function waysToConfine(): { flags: string[]; drop: string[] }[] {
  const [uid, gid] = [process.getuid?.(), process.getgid?.()];
  const kept = rootKeeps.split(' ').map((capability) => `+${capability}`);
  const asRoot = {
    flags: [],
    drop: ['setpriv', '--inh-caps=-all', `--bounding-set=-all,${kept.join(',')}`, '--'],
  };
  // A second user namespace gives the command its own ids back, and locks the mounts of the first.
  const asUser = {
    flags: ['--user', '--map-root-user'],
    drop: ['unshare', '--user', `--map-user=${uid}`, `--map-group=${gid}`, '--'],
  };
  return uid === 0 ? [asRoot, asUser] : [asUser];
}

/** The first way that works here, or else what went wrong with the last. */
export function tryNamespaces(): { confine: Confine } | { fault: string } {
  if (process.platform !== 'linux') return { fault: 'only Linux has namespaces' };
  const trial = createScratch();
  let fault = '';
  try {
    for (const { flags, drop } of waysToConfine()) {
      const confine: Confine = (command, scratch, hidden) => [
        ...['setpriv', '--pdeathsig=KILL', 'unshare', ...flags, '--mount', '--pid', '--fork', '--kill-child'],
        ...['sh', '-c', init, 'signalbox-init', scratch, ...hidden, '--', ...drop, ...command],
      ];
      const [program = '', ...args] = confine(['true'], trial, []);
      const { status, error, stderr } = spawnSync(program, args, { encoding: 'utf8', timeout: 30_000 });
      if (status === 0) return { confine };
      fault = error ? `${program} of util-linux could not be run` : stderr.trim() || `${program} failed`;
    }
    return { fault };
  } finally {
    removeScratch(trial);
    removeParentOf(trial);
  }
}
