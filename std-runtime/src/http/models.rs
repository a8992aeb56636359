//! Asks a vendor which models it has.

use std::collections::{BTreeSet, HashSet};

use reqwest::Method;
use serde_json::Value;

use super::{provider::Bound, response::Response};
use crate::{Error, ErrorCode};

const MAX_PAGES: usize = 200;

pub(super) async fn list(provider: &Bound) -> Result<Vec<String>, Error> {
    let Bound { route, settings, shared } = provider;
    let listing = route.adapter().endpoint().models;
    let listing = listing.ok_or_else(|| Error::no_model_list(&route.name))?;
    let base = route.url()?;
    let directory = super::address::join(base.clone(), "/", "")?;
    let first = directory.join(listing.path).ok().filter(|url| url.origin() == base.origin());
    let mut first =
        first.ok_or_else(|| Error::invalid("the model list is not on the route's host"))?;
    if base.query().is_some() {
        first.query_pairs_mut().extend_pairs(base.query_pairs());
    }
    let malformed =
        |why: &str| Error::new(ErrorCode::MalformedResponse, format!("the model list {why}"));

    let (mut names, mut cursors, mut url) = (BTreeSet::new(), HashSet::new(), first.clone());
    for _ in 0..MAX_PAGES {
        let request = provider.prepare(Method::GET, &base, url, Default::default()).await?;
        let response = Response::to(request, settings, |request| shared.transport.send(request));
        let body = response.read(settings.decode.max_reply_bytes).await?;
        let page: Value = serde_json::from_slice(&body)
            .map_err(|error| malformed("is not JSON").with_source(error))?;
        // Some vendors leave out the object around the array.
        let models = page.get(listing.list).unwrap_or(&page);
        let models = models.as_array().map(Vec::as_slice).or(models.is_null().then_some(&[]));
        for model in models.ok_or_else(|| malformed(&format!("has no `{}`", listing.list)))? {
            let name = model[listing.id].as_str();
            let name =
                name.ok_or_else(|| malformed(&format!("has a model with no `{}`", listing.id)))?;
            names.insert(name.trim_prefix(listing.strip_prefix).to_owned());
        }
        let is_last = listing.more.is_some_and(|more| page[more] != true);
        let next =
            listing.cursor.and_then(|(key, parameter)| Some((parameter, page[key].as_str()?)));
        let Some((parameter, cursor)) = next.filter(|(_, cursor)| !is_last && !cursor.is_empty())
        else {
            return Ok(names.into_iter().collect());
        };
        if !cursors.insert(cursor.to_owned()) {
            return Err(malformed("repeats a page"));
        }
        url = first.clone();
        url.query_pairs_mut().append_pair(parameter, cursor);
    }
    Err(Error::new(ErrorCode::LimitExceeded, format!("the model list has over {MAX_PAGES} pages")))
}
