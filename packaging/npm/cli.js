#!/usr/bin/env node
// Runs the binary with this process's arguments and streams, and ends as it ends.

"use strict";

const { spawn } = require("node:child_process");

const { binaryPath } = require("./index.js");

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

function fail(error) {
  console.error(`skillcar: ${error.message}`);
  process.exitCode = 1;
}

function run() {
  const child = spawn(binaryPath(), process.argv.slice(2), { stdio: "inherit" });
  const forward = (signal) => child.kill(signal);
  for (const signal of SIGNALS) process.on(signal, forward);
  child.on("error", fail);
  child.on("exit", (status, signal) => {
    for (const name of SIGNALS) process.off(name, forward);
    // Node ignores some signals, such as SIGPIPE, so a failing status is set as well.
    process.exitCode = status ?? 1;
    if (signal) process.kill(process.pid, signal);
  });
}

try {
  run();
} catch (error) {
  fail(error);
}
