// Rewrites WebAssembly so that it starts with a given memory.
//
// The memory is all the state that the pinned engine has. Its one global is the stack pointer, which ends where it began.

const [MEMORY, EXPORT, DATA, DATA_COUNT] = [5, 7, 11, 12];
const MODULE_IN_COMPONENT = 1;
const HEADER_BYTES = 8;
const PAGE_BYTES = 1 << 16;
/** A run of zeros shorter than this stays inside a segment. Each segment costs the host a little. */
const GAP_BYTES = 256;

/** `component`, whose first module starts with `memory`. */
export function componentWithMemory(component, memory) {
  let modules = 0;
  const rewrite = (id, body) => (id === MODULE_IN_COMPONENT && modules++ === 0 ? moduleWithMemory(body, memory) : body);
  return withSections(component, rewrite);
}

/** `module`, which starts with `memory` and no longer exports its `initialisers`. */
export function moduleWithMemory(module, memory, initialisers = []) {
  const segments = segmentsOf(memory);
  return withSections(module, (id, body) => {
    if (id === MEMORY) return list([Buffer.of(0, ...number(memory.length / PAGE_BYTES))]);
    if (id === DATA_COUNT) return Buffer.from(number(segments.length));
    if (id === DATA) return list(segments);
    if (id !== EXPORT) return body;
    const kept = exportsIn(body).filter(({ name }) => !initialisers.includes(name));
    return list(kept.map(({ bytes }) => bytes));
  });
}

/** A module or a component, with what `rewrite` makes of each section. */
function withSections(wasm, rewrite) {
  const parts = [wasm.subarray(0, HEADER_BYTES)];
  const reader = new Reader(wasm.subarray(HEADER_BYTES));
  while (!reader.isDone()) {
    const id = reader.number();
    const body = rewrite(id, reader.sized());
    parts.push(Buffer.of(id, ...number(body.length)), body);
  }
  return Buffer.concat(parts);
}

/** A data segment for each stretch of `memory` that is not all zeros. */
function segmentsOf(memory) {
  const segments = [];
  for (let start = 0; start < memory.length; start++) {
    if (memory[start] === 0) continue;
    let end = start + 1;
    for (let next = end; next < memory.length && next < end + GAP_BYTES; next++) {
      if (memory[next] !== 0) end = next + 1;
    }
    const [I32_CONST, END] = [0x41, 0x0b];
    const header = Buffer.of(0, I32_CONST, ...number(start), END, ...number(end - start));
    segments.push(Buffer.concat([header, memory.subarray(start, end)]));
    start = end;
  }
  return segments;
}

function exportsIn(section) {
  const reader = new Reader(section);
  return Array.from({ length: reader.number() }, () => {
    const start = reader.position;
    const name = reader.sized().toString();
    // Its kind and its index.
    reader.number();
    reader.number();
    return { name, bytes: section.subarray(start, reader.position) };
  });
}

function list(items) {
  return Buffer.concat([Buffer.from(number(items.length)), ...items]);
}

/** `value` in five bytes of LEB128, which read the same with and without a sign below 2^31. */
function number(value) {
  return [0, 7, 14, 21, 28].map((shift) => ((value >>> shift) & 0x7f) | (shift < 28 ? 0x80 : 0));
}

class Reader {
  position = 0;

  constructor(bytes) {
    this.bytes = bytes;
  }

  isDone() {
    return this.position === this.bytes.length;
  }

  number() {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = this.bytes[this.position++];
      value += (byte & 0x7f) * 2 ** shift;
      if (byte < 0x80) return value;
    }
  }

  /** The bytes that follow their length. */
  sized() {
    const length = this.number();
    this.position += length;
    return this.bytes.subarray(this.position - length, this.position);
  }
}
