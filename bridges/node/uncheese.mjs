// Connects a JavaScript game to uncheese. It needs Node 18 or newer, and no package.
import net from "node:net";
import v8 from "node:v8";

/** Throw it from reset() when there is no such start. */
export class InvalidSetup extends Error {}

const errors = [];
let wantsNaN = false;
let dice = 0; // the state of Math.random, which Node itself cannot seed

/** Reports an error to a scan. The run goes on. */
export function logError(what) {
  errors.push(what?.stack ?? String(what));
}

/**
 * Plays `game` for uncheese, and ends the process when uncheese hangs up.
 * Returns false at once if uncheese did not start this process. Any method may be async.
 */
export function serve(game, { port = process.env.UNCHEESE_PORT, token = process.env.UNCHEESE_TOKEN } = {}) {
  if (!port || !token) return false;
  Math.random = random;
  const socket = net.connect({ host: "127.0.0.1", port: Number(port), noDelay: true });
  const send = (message) => socket.write(`${toJSON(message)}\n`);
  let received = "";
  socket.setEncoding("utf8");
  socket.on("close", (hadError) => process.exit(Number(hadError)));
  socket.on("error", (error) => console.error(`uncheese: ${error.message}`));
  socket.on("data", async (text) => {
    received += text;
    if (!text.endsWith("\n")) return; // uncheese sends one line, and then waits
    const request = JSON.parse(received);
    received = "";
    try {
      send(await answer(game, request));
    } catch (error) {
      send(error instanceof InvalidSetup ? { invalid: error.message } : { error: error?.stack ?? String(error) });
    }
  });
  send({ token });
  return true;
}

async function answer(game, request) {
  switch (request.op) {
    case "hello":
      wantsNaN = Boolean(request.nan);
      return {
        protocol: 1,
        actions: game.actions,
        step_seconds: game.stepSeconds,
        snapshots: Boolean(game.save && game.load),
        code: globalThis.uncheeseCoverage?.code(),
      };
    case "reset":
      dice = request.seed;
      await game.reset(request.seed, request.setup);
      break;
    case "step":
      await game.step(request.action, request.args);
      break;
    case "save": {
      const saved = await game.save();
      return { snapshot: v8.serialize([saved, dice]).toString("base64") };
    }
    case "load": {
      const [saved, savedDice] = v8.deserialize(Buffer.from(request.snapshot, "base64"));
      await game.load(saved);
      dice = savedDice;
      break;
    }
    default:
      throw new Error(`There is no request "${request.op}". Update uncheese.mjs.`);
  }
  const reply = { state: await game.state(), legal: await game.legal?.(), done: Boolean(await game.done?.()) };
  reply.ran = globalThis.uncheeseCoverage?.ran();
  return errors.length ? { ...reply, errors: errors.splice(0) } : reply;
}

/** Draws from 0 up to 1, by mixing the bits of a counter as MurmurHash3 does. */
function random() {
  dice = (dice + 0x9e3779b9) | 0;
  let bits = Math.imul(dice ^ (dice >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

/** Writes JSON. JSON.stringify would lose NaN, infinity, maps and sets, and refuse a BigInt. */
function toJSON(value) {
  if (Number.isNaN(value)) return wantsNaN ? "NaN" : "null";
  if (value === Infinity || value === -Infinity) return String(Math.sign(value) * Number.MAX_VALUE);
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "null";
  if (value.toJSON) return toJSON(value.toJSON());
  if (value[Symbol.iterator] && !(value instanceof Map)) return `[${Array.from(value, toJSON)}]`;
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  const kept = entries.filter(([, each]) => each !== undefined && typeof each !== "function");
  return `{${kept.map(([key, each]) => `${JSON.stringify(String(key))}:${toJSON(each)}`)}}`;
}
