// Tells uncheese which of a game's code runs: node --import ./uncheese_coverage.mjs GAME.mjs
// V8 counts the branches only of what it compiles from now on, so this must be loaded first.
import fs from "node:fs";
import inspector from "node:inspector";
import path from "node:path";
import { fileURLToPath } from "node:url";

const NOT_THE_GAME = /\/node_modules\/|\/uncheese(_coverage)?\.mjs$/;
const METHOD = /^\s*(?:(?:static|async|get|set)\s+)*\*?(#?[\w$]+)\s*\(/;
const NO_CODE = /^\s*($|\/\/|\/\*|\*|[\])},;\s]*$)/;

const session = new inspector.Session();
const scripts = new Map(); // by URL: the file's name, and where each of its lines of code begins
const early = new Set(); // what ran before the first reset

if (process.env.UNCHEESE_PORT) {
  session.connect();
  session.post("Profiler.enable");
  session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  globalThis.uncheeseCoverage = { code, ran };
}

/** Lists the scripts that have been loaded, with their functions and their lines. */
function code() {
  return take().map(({ script, functions }) => {
    const own = functions.filter(isInTheSource);
    for (const line of linesRun(script, own)) early.add(line);
    const spans = own.map((each) => [each.functionName || "(anonymous)", linesIn(script, each.ranges[0])]);
    for (const { ranges } of functions.filter(hidesItsMethods)) spans.push(...methodsIn(linesIn(script, ranges[0])));
    const found = spans.filter(([, lines]) => lines.length);
    return {
      file: script.file,
      functions: found.map(([name, lines]) => ({ name, first: lines[0].number, last: lines.at(-1).number })),
      lines: found.flatMap(([, lines]) => lines.map((line) => line.number)),
    };
  });
}

/** Returns the lines that have run since the last call. */
function ran() {
  const lines = take().flatMap(({ script, functions }) => linesRun(script, functions.filter(isInTheSource)));
  lines.push(...early);
  early.clear();
  return lines;
}

function take() {
  let taken; // a session in the same thread answers at once
  session.post("Profiler.takePreciseCoverage", (error, answer) => (taken = answer?.result ?? []));
  const own = taken.filter(({ url }) => url.startsWith("file:") && !NOT_THE_GAME.test(url));
  return own.map(({ url, functions }) => ({ script: scriptAt(url), functions }));
}

/** V8 also lists a module itself, and the initializers of a class, as functions. */
function isInTheSource({ functionName, ranges }) {
  return functionName ? !functionName.startsWith("<") : ranges[0].startOffset > 0;
}

/** V8 takes the methods of a class with fields for parts of its initializer, which has yet to run. */
function hidesItsMethods({ functionName, ranges }) {
  return functionName === "<instance_members_initializer>" && !ranges[0].count;
}

/** Each method reaches from its header to the next line that is indented no further. */
function methodsIn(lines) {
  const methods = [];
  let indent = -1;
  for (const line of lines) {
    const own = line.text.search(/\S/);
    const name = indent < 0 || own <= indent ? METHOD.exec(line.text)?.[1] : undefined;
    if (name) methods.push([name, [line]]);
    else if (indent >= 0 && own > indent) methods.at(-1)[1].push(line);
    indent = name ? own : own > indent ? indent : -1;
  }
  return methods;
}

/** Outer ranges come first, so the innermost has the last word on a line. */
function linesRun(script, functions) {
  const counts = new Map();
  for (const { ranges } of functions) {
    for (const range of ranges) {
      const isWhole = range === ranges[0];
      for (const line of linesIn(script, range)) {
        if (line.start >= range.startOffset || (isWhole && range.count)) counts.set(line.number, range.count);
      }
    }
  }
  return [...counts].filter(([, count]) => count).map(([number]) => `${script.file}:${number}`);
}

function linesIn({ lines }, { startOffset, endOffset }) {
  let [first, last] = [0, lines.length];
  while (first < last) {
    const middle = (first + last) >> 1;
    if (lines[middle].end <= startOffset) first = middle + 1;
    else last = middle;
  }
  while (last < lines.length && lines[last].start < endOffset) last++;
  return lines.slice(first, last);
}

function scriptAt(url) {
  if (!scripts.has(url)) {
    const file = fileURLToPath(url);
    const lines = [];
    let end = -1;
    for (const [index, text] of fs.readFileSync(file, "utf8").replace(/^\uFEFF/, "").split("\n").entries()) {
      const start = end + 1 + text.search(/[^\s}]|$/);
      end += 1 + text.length;
      if (!NO_CODE.test(text)) lines.push({ number: index + 1, start, end, text });
    }
    scripts.set(url, { file: path.relative(".", file).replaceAll(path.sep, "/"), lines });
  }
  return scripts.get(url);
}
