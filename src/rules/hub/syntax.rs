//! The forms of addresses, links, dates and icons that the hubs accept.

/// One RFC 5322 address, bare or as `Name <address>`.
pub fn is_email(text: &str) -> bool {
    let text = text.trim();
    let text = text.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')).map_or(text, |(rest, _)| rest.trim_end());
    let (name, address) = text.strip_suffix('>').and_then(|rest| rest.rsplit_once('<')).unwrap_or(("", text));
    let is_quoted = |part: &str| part.len() > 2 && part.starts_with('"') && part.ends_with('"');
    let is_atom = |part: &str| {
        !part.is_empty() && part.chars().all(|c| !c.is_whitespace() && !c.is_control() && !"()<>[]:;@\\,\"".contains(c))
    };
    let is_dotted = |part: &str| part.split('.').all(is_atom);
    (is_quoted(name.trim()) || name.split_whitespace().all(is_atom))
        && address.rsplit_once('@').is_some_and(|(local, domain)| {
            (is_dotted(local) || is_quoted(local))
                && (is_dotted(domain) || (domain.starts_with('[') && domain.ends_with(']')))
        })
}

/// What Go takes for the target of a request: an absolute URL or an absolute path.
pub fn is_url(text: &str) -> bool {
    let is_scheme = |scheme: &str| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    };
    let before_query = text.split('?').next().unwrap_or_default();
    let is_sound = match before_query.split_once(':').filter(|(scheme, _)| is_scheme(scheme)) {
        Some((_, rest)) => match rest.strip_prefix("//") {
            Some(rest) => is_authority(rest.split('/').next().unwrap_or_default()) && has_sound_escapes(rest),
            None => !rest.starts_with('/') || has_sound_escapes(rest),
        },
        None => text == "*" || (text.starts_with('/') && has_sound_escapes(before_query)),
    };
    is_sound && !text.contains(|c: char| c.is_ascii_control())
}

fn is_authority(authority: &str) -> bool {
    let host = authority.rsplit('@').next().unwrap_or_default();
    let port = host.rsplit(']').next().and_then(|rest| rest.rsplit_once(':')).map_or("", |(_, port)| port);
    // A host may escape only `%` itself and bytes beyond ASCII.
    let escapes_ascii = |rest: &str| rest.starts_with(|c| ('0'..'8').contains(&c)) && !rest.starts_with("25");
    !host.split('%').skip(1).any(escapes_ascii)
        && port.bytes().all(|byte| byte.is_ascii_digit())
        && !authority.contains([' ', '#', '\\', '^', '`', '{', '|', '}'])
}

fn has_sound_escapes(text: &str) -> bool {
    text.split('%').skip(1).all(|rest| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2)
}

/// An ISO 8601 date, with or without a time.
pub fn is_date(text: &str) -> bool {
    use jiff::civil::{Date, Time};
    let (date, time) = text.split_once(['T', 't', ' ']).map_or((text, None), |(date, time)| (date, Some(time.trim())));
    let is_time = |time: &str| {
        let (clock, offset) = time.split_at(time.find(['Z', 'z', '+', '-']).unwrap_or(time.len()));
        clock.trim_end().parse::<Time>().is_ok() && offset.bytes().skip(1).all(|b| b.is_ascii_digit() || b == b':')
    };
    date.parse::<Date>().is_ok() && time.is_none_or(is_time)
}

/// Padded base64 that is not empty. White space does not count.
pub fn is_base64(text: &str) -> bool {
    let data = text.trim_end().trim_end_matches('=');
    let padding = text.trim_end().len() - data.len();
    // Counting, with no branch on the data: icons are large, and their letters and digits come at random.
    let count = |is_wanted: fn(u8) -> bool| data.bytes().map(|byte| usize::from(is_wanted(byte))).sum::<usize>();
    let digits = count(|byte| byte.is_ascii_alphanumeric() | (byte == b'+') | (byte == b'/'));
    let is_clean = digits == data.len() || digits + count(|byte| byte.is_ascii_whitespace()) == data.len();
    let length = digits + padding;
    is_clean && padding <= 2 && length >= 4 && length.is_multiple_of(4)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn sorts(accepts: fn(&str) -> bool, good: &[&str], bad: &[&str]) {
        good.iter().for_each(|text| assert!(accepts(text), "{text:?} is refused"));
        bad.iter().for_each(|text| assert!(!accepts(text), "{text:?} is accepted"));
    }

    #[test]
    fn addresses() {
        let good = ["a@b", "A. Name <a.b+c@example.com>", "\"B, A\" <a@b>", "a@b (team)"];
        sorts(is_email, &good, &["a", "a@", "a@b, c@d", "a b@c", "a..b@c", "mailto:a@b", "<a@b"]);
    }

    #[test]
    fn links() {
        let good = ["https://example.com:8443/a b?c=%", "mailto:a@b", "/docs", "*", "http://[::1]:80/%20"];
        sorts(
            is_url,
            &good,
            &["www.example.com", "https://a b/", "https://a:b/", "https://a/%zz", "https://%41/", "https://a/\n"],
        );
    }

    #[test]
    fn dates() {
        let good = ["2026-02-03", "2026-02-03T04:05:06Z", "2026-02-03 04:05:06.7 +01:00"];
        sorts(is_date, &good, &["", "02/03/2026", "2026-02-30", "2026-02-03T25:00:00Z", "2026-02-03 04:05 UTC"]);
    }

    #[test]
    fn icons() {
        sorts(is_base64, &["AAAA", "AA\nAA AA==\n"], &["", "AAA", "A===", "AA=A", "data:AAA"]);
    }
}
