// Finds the binary, which npm installs as a separate package for each platform.

"use strict";

/** The path of the skillcar binary for this platform. It throws if that package is not installed. */
exports.binaryPath = function binaryPath() {
  const name = `skillcar-${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${name}/${process.platform === "win32" ? "skillcar.exe" : "skillcar"}`);
  } catch (cause) {
    const advice = "Install skillcar with its optional dependencies. If there is no such package, build it with cargo.";
    throw new Error(`the package ${name} is not installed. ${advice}`, { cause });
  }
};
