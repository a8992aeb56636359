//! Signs a request for AWS, with AWS's own signer.

use std::time::SystemTime;

use aws_credential_types::{Credentials, provider::ProvideCredentials};
use aws_sigv4::http_request::{self, SignableBody, SignableRequest, SigningSettings};
use aws_sigv4::sign::v4::SigningParams;

use super::credential::{Kind, from_env};
use super::{Credential, Prepared, address, headers};
use crate::{Auth, Error, ErrorCode};

/// Signs `request` with the named AWS credentials, or else the environment's. Returns whether it did.
pub(super) async fn sign(
    request: &mut Prepared,
    auth: Auth,
    named: Option<&Credential>,
) -> Result<bool, Error> {
    let (service, credentials) = match (auth, named.map(|named| &named.kind)) {
        (Auth::BearerOrSigV4(service), Some(Kind::Aws(source))) => {
            let missing = Error::new(ErrorCode::MissingCredential, "there are no AWS credentials");
            (service, source.provide_credentials().await.map_err(|e| missing.with_source(e))?)
        }
        (Auth::BearerOrSigV4(service), None) => {
            let pair = from_env("AWS_ACCESS_KEY_ID")?.zip(from_env("AWS_SECRET_ACCESS_KEY")?);
            let Some((id, secret)) = pair else { return Ok(false) };
            let token = from_env("AWS_SESSION_TOKEN")?;
            (service, Credentials::new(id, secret, token, None, "environment"))
        }
        (_, Some(Kind::Aws(_))) => {
            return Err(Error::new(
                ErrorCode::InvalidCredential,
                "this route is not signed for AWS",
            ));
        }
        _ => return Ok(false),
    };
    let secrets = [credentials.access_key_id(), credentials.secret_access_key()];
    request
        .secrets
        .0
        .extend(secrets.into_iter().chain(credentials.session_token()).map(Into::into));
    let signed = signature(request, service, credentials).map_err(|error| {
        Error::new(ErrorCode::InvalidCredential, "cannot sign the request").with_source(error)
    })?;
    for header in signed.into_parts().0 {
        headers::set(&mut request.headers, header.name(), header.value())?;
    }
    Ok(true)
}

fn signature(
    request: &Prepared,
    service: &str,
    credentials: Credentials,
) -> Result<http_request::SigningInstructions, Box<dyn std::error::Error + Send + Sync>> {
    let (identity, region) = (credentials.into(), region(&request.url));
    let params = SigningParams::builder()
        .identity(&identity)
        .region(&region)
        .name(service)
        .time(SystemTime::now())
        .settings(SigningSettings::default())
        .build()?;
    // Proxies may rewrite the other headers.
    let signed = request.headers.iter().filter_map(|(name, value)| {
        let is_signed = name == "content-type" || name.as_str().starts_with("x-amz");
        is_signed.then_some((name.as_str(), value.to_str().ok()?))
    });
    let (method, body) = (request.method.as_str(), SignableBody::Bytes(&request.body));
    let signable = SignableRequest::new(method, request.url.as_str(), signed, body)?;
    Ok(http_request::sign(signable, &params.into())?.into_parts().0)
}

/// The region in an AWS host name, or else the environment's.
fn region(url: &reqwest::Url) -> String {
    let labels = url.host_str().and_then(|host| Some(host.split_once(".amazonaws.com")?.0));
    let in_host = labels.and_then(|labels| labels.rsplit('.').find(|&label| label != "vpce"));
    let in_env = || ["AWS_REGION", "AWS_DEFAULT_REGION"].into_iter().find_map(address::variable);
    in_host.map(Into::into).or_else(in_env).unwrap_or_else(|| "us-east-1".into())
}
