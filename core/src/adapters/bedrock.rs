//! The `bedrock` dialect.

use crate::Adapter;

/// Amazon Bedrock's ConverseStream.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(name = "bedrock", path = "/model/{model}/converse-stream",
          base_url = "https://bedrock-runtime.${AWS_REGION:-us-east-1}.amazonaws.com",
          key_env = "AWS_BEARER_TOKEN_BEDROCK", auth = bearer_or_sigv4("bedrock"))]
pub struct Bedrock;
