// Building property paths.

/** The path of the entry `key` below `path`, quoted if it needs to be. */
export function keyPath(path: string, key: string): string {
  if (!/^[\w-]+$/.test(key)) return `${path}[${JSON.stringify(key)}]`;
  return path === "" ? key : `${path}.${key}`;
}

/** The path of item `index` below `path`. */
export function indexPath(path: string, index: number): string {
  return `${path}[${index}]`;
}
