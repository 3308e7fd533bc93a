//! Numbers as Roblox's datatypes print them, which is C's `%g`.

use std::fmt;

/// Numbers with this many significant digits, and what goes between them.
pub struct Numbers<'a>(pub &'a [f32], pub usize, pub &'a str);

/// Enough digits to tell any two floats apart, as vectors and CFrames have.
pub fn exact(numbers: &[f32]) -> Numbers<'_> {
    Numbers(numbers, 9, ", ")
}

pub fn rounded(numbers: &[f32]) -> Numbers<'_> {
    Numbers(numbers, 6, ", ")
}

impl fmt::Display for Numbers<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self(numbers, digits, separator) = *self;
        formatter.write_str(
            &numbers.iter().map(|&number| general(number.into(), digits)).collect::<Vec<_>>().join(separator),
        )
    }
}

fn general(number: f64, digits: usize) -> String {
    let scientific = format!("{number:.*e}", digits - 1);
    let Some((mantissa, exponent)) = scientific.split_once('e') else { return scientific.to_lowercase() };
    let exponent: i32 = exponent.parse().unwrap_or(0);
    let trim = |text: &str| {
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }.to_owned()
    };
    if (-4..digits as i32).contains(&exponent) {
        trim(&format!("{number:.*}", (digits as i32 - 1 - exponent) as usize))
    } else {
        format!("{}e{exponent:+03}", trim(mantissa))
    }
}
