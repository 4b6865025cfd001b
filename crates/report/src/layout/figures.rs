//! Numbers written for people.

/// Rounded, with commas between the thousands.
pub(crate) fn whole(number: f64) -> String {
    let digits = format!("{:.0}", number.abs().round());
    let mut text = String::from(if number.round() < 0.0 { "−" } else { "" });
    for (place, digit) in digits.chars().enumerate() {
        if place > 0 && (digits.len() - place).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

pub(crate) fn decimal(number: f64, decimals: usize) -> String {
    format!("{number:.decimals$}").replace('-', "−")
}

pub(crate) fn percent(share: f64, decimals: usize) -> String {
    decimal(100.0 * share, decimals) + "%"
}

/// "1 week", "1,200 weeks".
pub(crate) fn plural(count: usize, one: &str, many: &str) -> String {
    format!(
        "{} {}",
        whole(count as f64),
        if count == 1 { one } else { many }
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn thousands_are_set_apart() {
        let written = [-0.2, -0.5, 999.6, 1234567.0, -12345.0].map(super::whole);
        assert_eq!(written, ["0", "−1", "1,000", "1,234,567", "−12,345"]);
    }
}
