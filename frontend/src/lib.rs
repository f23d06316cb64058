//! The Wasm entry point of the console.
