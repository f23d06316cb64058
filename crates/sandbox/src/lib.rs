//! A Bedrock and S3 look-alike on loopback.
