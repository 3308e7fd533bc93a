#!/usr/bin/env node
// Runs the package's binary for this system.
"use strict";

const { spawn } = require("node:child_process");
const { existsSync } = require("node:fs");
const { constants } = require("node:os");
const { join } = require("node:path");

const system = { darwin: "macos", win32: "windows" }[process.platform] ?? process.platform;
// Windows on Arm runs x86 programs.
const processor = system === "windows" ? "x86_64" : ({ x64: "x86_64", arm64: "aarch64" }[process.arch] ?? process.arch);
const binary = join(__dirname, "bin", `${system}-${processor}`, system === "windows" ? "perilune.exe" : "perilune");
if (!existsSync(binary)) {
	console.error(`error: this package has no perilune for ${system} on ${processor}\n hint: build it with Cargo`);
	process.exit(64);
}

const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
// A terminal sends Ctrl+C to both processes, and a second one would end the run before its report.
process.on("SIGINT", () => {});
process.on("SIGTERM", () => child.kill("SIGTERM"));
child.on("error", (error) => {
	console.error(`error: ${binary} could not be started (${error.code})\n hint: install the package again`);
	process.exit(64);
});
child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
