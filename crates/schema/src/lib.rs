//! Lints, fixes and lowers a JSON Schema for Bedrock's structured outputs.
