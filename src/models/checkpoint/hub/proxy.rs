//! The proxy for an address. ureq's own choice heeds neither the scheme nor `no_proxy`.

use ureq::Proxy;
use url::Url;

use super::settings::variable;

/// The error names the variable alone, as its value may hold a password.
pub fn for_url(url: &Url) -> Result<Option<Proxy>, String> {
    let exempt = either_case("no_proxy").unwrap_or_default().to_lowercase();
    if exempt.split(',').any(|pattern| covers(pattern.trim(), url)) {
        return Ok(None);
    }
    for name in [&format!("{}_proxy", url.scheme()), "all_proxy"] {
        if let Some(address) = either_case(name) {
            return Proxy::new(address).map(Some).map_err(|_| format!("`{name}` names no http:// or socks5:// proxy"));
        }
    }
    Ok(None)
}

fn either_case(name: &str) -> Option<String> {
    variable(name).or_else(|| variable(&name.to_uppercase()))
}

/// A pattern is `*`, or a host or a domain, with or without a port.
fn covers(pattern: &str, url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    let port = format!(":{}", url.port_or_known_default().unwrap_or_default());
    let domain = pattern.trim_start_matches('.').trim_end_matches(&port);
    pattern == "*" || host == domain || host.ends_with(&format!(".{domain}"))
}
