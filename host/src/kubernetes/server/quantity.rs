//! How the API server spells a quantity: `0.5` is `500m`, and `1024Mi` is `1Gi`.

const BINARY: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
/// From a thousandth up. The server rounds a resource's quantity up to that.
const DECIMAL: [&str; 8] = ["m", "", "k", "M", "G", "T", "P", "E"];

/// The server's spelling of `text`. Nothing if it has an exponent or a sign, is huge, or is no quantity.
pub(super) fn respelt(text: &str) -> Option<String> {
    let (digits, suffix) = text.split_at(text.find(|it: char| !it.is_ascii_digit() && it != '.').unwrap_or(text.len()));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let binary_power = BINARY.iter().position(|known| *known == suffix).filter(|power| *power > 0);
    let thousandths_in_unit = match binary_power {
        Some(power) => 1000 * 1024_u128.pow(power as u32),
        None => 1000_u128.pow(DECIMAL.iter().position(|known| *known == suffix)? as u32),
    };
    let scaled = format!("{whole}{fraction}").parse::<u128>().ok()?.checked_mul(thousandths_in_unit)?;
    let thousandths = scaled.div_ceil(10_u128.checked_pow(fraction.len() as u32)?);
    if thousandths == 0 {
        return Some("0".to_owned());
    }
    let is_binary = binary_power.is_some() && thousandths >= 1_024_000 && thousandths.is_multiple_of(1000);
    let (mut amount, base, suffixes) =
        if is_binary { (thousandths / 1000, 1024, &BINARY[..]) } else { (thousandths, 1000, &DECIMAL[..]) };
    let mut power = 0;
    while amount.is_multiple_of(base) && power + 1 < suffixes.len() {
        (amount, power) = (amount / base, power + 1);
    }
    Some(format!("{amount}{}", suffixes[power]))
}
