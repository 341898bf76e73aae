// Whether two texts are surely one value. The service has the last word, and knows more spellings.

/**
 * @param {unknown} one
 * @param {unknown} other
 */
export function isRespelling(one, other) {
  return JSON.stringify(plain(one)) === JSON.stringify(plain(other));
}

/** @param {unknown} value */
function plain(value) {
  if (typeof value !== "string") return value ?? "";
  const text = value.normalize().trim().replace(/\s+/g, " ");
  const date =
    /^(?<d>\d\d?)[.,\s-]+(?<m>\d\d?)[.,\s-]+(?<y>\d{4})$/.exec(text) ??
    /^(?<y>\d{4})-(?<m>\d\d)-(?<d>\d\d)$/.exec(text) ??
    /^(?<d>\d\d)(?<m>\d\d)(?<y>\d{4})$/.exec(text);
  const { d, m, y } = date?.groups ?? {};
  return date ? [d, m, y].map(Number) : text.replace(/[’ʼ]/g, "'").replace(/\p{Pd}/gu, "-");
}
