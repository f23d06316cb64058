//! Calls to Bedrock, S3 and local models.
