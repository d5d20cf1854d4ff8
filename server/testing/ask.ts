/** Asks as the console does. */
export async function ask(box, path, input = {}) {
  const response = await fetch(
    `${box.url}/api/trpc/${path}?input=${encodeURIComponent(JSON.stringify(input))}`,
    {
      headers: { authorization: `Bearer ${box.adminToken}` },
    },
  );
  const { result, error } = await response.json();
  if (error) throw new Error(error.message);
  return result.data;
}
