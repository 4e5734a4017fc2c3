// Runs a module of this repository in Pyodide, with NumPy alone, as `python -m` would:
//
//     node tools/pyodide/python.mjs INSTALLED MODULE [ARGUMENT...]
//
// INSTALLED is a folder with the npm package `pyodide` and NumPy's WebAssembly wheel.

import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

const [installed, ...command] = process.argv.slice(2);
const { loadPyodide } = createRequire(resolve(installed, "index.js"))("pyodide");
const pyodide = await loadPyodide();

const wheel = readdirSync(installed).find((name) => /^numpy-.*\.whl$/.test(name));
pyodide.unpackArchive(new Uint8Array(readFileSync(resolve(installed, wheel))), "wheel");
pyodide.mountNodeFS("/repository", fileURLToPath(new URL("../..", import.meta.url)));

const run = pyodide.runPython(`
import runpy, sys

def run(module, *arguments):
    sys.dont_write_bytecode = True
    sys.path.append("/repository")
    sys.argv = [module, *arguments]
    try:
        runpy.run_module(module, run_name="__main__")
    except SystemExit as stop:
        return stop.code

run
`);
try {
  process.exitCode = run(...command);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
