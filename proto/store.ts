// What a store says of its size and of its missing records, in the words that every client shows.

/** In bytes. A client cannot see the disk of PostgreSQL, so it has no `free_bytes`. */
export type StoreSize = { readonly bytes: number; readonly free_bytes?: number };

/** Such as `1.5 GiB`. */
export function sizeText(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

export function storeSizeText({ bytes, free_bytes }: StoreSize): string {
  const free = free_bytes === undefined ? "" : `, and its disk has ${sizeText(free_bytes)} free`;
  return `The store holds ${sizeText(bytes)}${free}.`;
}

export function droppedText(dropped: number): string {
  const records = dropped === 1 ? "1 record is" : `${dropped.toLocaleString("en")} records are`;
  return `${records} missing: dropped by --record-bytes, or not written while the store was locked or full.`;
}
