/** The path of the skillcar binary for this platform. It throws if that package is not installed. */
export function binaryPath(): string;
