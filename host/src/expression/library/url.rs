//! Kubernetes' library for URLs.

use indexmap::IndexMap;

use super::function::Function;
use super::special::{copy_of, is_not, special_at, text_at, value_of};
use super::url_syntax::{Url, parameter};
use crate::expression::fault::Fault;
use crate::expression::meter::Meter;
use crate::expression::value::{CelValue, Key, Map, Special, VALUE_BYTES};

pub(super) const TYPE: &str = "kubernetes.URL";

/// How many bytes reading a URL can take for each of its own: it is unescaped, and then escaped to thrice its length.
pub(super) const GROWTH: usize = 8;

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("url(TEXT)", |_, arguments, meter| {
        let text = text_at(arguments, 0, meter)?;
        meter.allocate(2 * VALUE_BYTES + GROWTH * text.len())?;
        let url = Url::parse(text).map_err(|_| is_not(text, "an absolute URL or an absolute path"))?;
        value_of(url, meter)
    }),
    Function::new("isURL(TEXT)", |_, arguments, meter| {
        let text = text_at(arguments, 0, meter)?;
        meter.allocate(GROWTH * text.len())?;
        Ok(Url::check_request(text).is_ok().into())
    }),
    Function::new("URL.getScheme()", |_, arguments, meter| copy_of(&url(arguments)?.scheme, meter)),
    Function::new("URL.getHost()", |_, arguments, meter| copy_of(&url(arguments)?.host, meter)),
    Function::new("URL.getHostname()", |_, arguments, meter| copy_of(host_parts(arguments, meter)?.0, meter)),
    Function::new("URL.getPort()", |_, arguments, meter| copy_of(host_parts(arguments, meter)?.1, meter)),
    Function::new("URL.getEscapedPath()", |_, arguments, meter| copy_of(&url(arguments)?.escaped_path, meter)),
    Function::new("URL.getQuery()", query),
];

impl Special for Url {
    fn type_name(&self) -> &'static str {
        TYPE
    }

    fn equals(&self, other: &CelValue) -> bool {
        other.as_special() == Some(self)
    }
}

fn url(arguments: &[CelValue]) -> Result<&Url, Fault> {
    special_at(arguments, 0)
}

fn host_parts<'a>(arguments: &'a [CelValue], meter: &mut Meter<'_>) -> Result<(&'a str, &'a str), Fault> {
    let url = url(arguments)?;
    meter.scan(url.host.len())?;
    Ok(url.hostname_and_port())
}

/// All the values of each name.
fn query(_: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    let mut parameters: IndexMap<Key, Vec<CelValue>> = IndexMap::new();
    for text in url(arguments)?.query.as_deref().unwrap_or_default().split('&') {
        meter.allocate(6 * VALUE_BYTES + 4 * text.len())?;
        if let Some((name, value)) = parameter(text) {
            parameters.entry(Key::Text(name.as_str().into())).or_default().push(value.as_str().into());
        }
    }
    Ok(parameters.into_iter().map(|(name, values)| (name, values.into())).collect::<Map>().into())
}
