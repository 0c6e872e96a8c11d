// Reads what `pages.encode` wrote.

const ARRAYS = {
  b1: Uint8Array, u1: Uint8Array, u2: Uint16Array, u4: Uint32Array,
  i2: Int16Array, i4: Int32Array, f4: Float32Array, f8: Float64Array,
};

export async function decode(blob) {
  const bytes = await new Response(blob.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  const textStart = 8 + new DataView(bytes).getUint32(0, true);
  const revive = (_, value) => (value?.$array ? new ARRAYS[value.$array](bytes, 8 + value.offset, value.length) : value);
  return JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, textStart)), revive);
}

export function embeddedData() {
  const text = atob(document.getElementById("data").textContent);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return decode(new Blob([bytes]));
}
