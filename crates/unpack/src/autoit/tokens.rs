//! The tokenised scripts of EA06, as text.

use std::fmt::Write;

use crate::fields::Fields;
use crate::{Allowance, Error};

/// Numbered from one.
const KEYWORDS: &str = "AND OR NOT IF THEN ELSE ELSEIF ENDIF WHILE WEND DO UNTIL FOR NEXT TO \
    STEP IN EXITLOOP CONTINUELOOP SELECT CASE ENDSELECT SWITCH ENDSWITCH \
    CONTINUECASE DIM REDIM LOCAL GLOBAL CONST STATIC FUNC ENDFUNC RETURN \
    EXIT BYREF WITH ENDWITH TRUE FALSE DEFAULT NULL VOLATILE ENUM";
const FIRST_OPERATOR: u8 = 0x40;
const OPERATORS: [&str; 25] = [
    ",", "=", ">", "<", "<>", ">=", "<=", "(", ")", "+", "-", "/", "*", "&", "[", "]", "==", "^",
    "+=", "-=", "/=", "*=", "&=", "?", ":",
];
/// No token's text is more than this many times as long as the token.
const MAX_GROWTH: usize = 4;

/// Newer compilers give built-in functions by number, and they stay numbers here.
pub(super) fn text(tokens: &[u8], allowance: &mut Allowance) -> Result<Vec<u8>, Error> {
    allowance.spend(tokens.len().saturating_mul(MAX_GROWTH))?;
    let mut fields = Fields(tokens);
    let keywords: Vec<_> = KEYWORDS.split(' ').collect();
    let mut text = String::new();
    for _line in 0..fields.le32()? {
        loop {
            match fields.byte()? {
                0x7f => break,
                0x00 => match keywords.get(fields.le32()?.wrapping_sub(1)) {
                    Some(keyword) => write!(text, "{keyword} "),
                    None => write!(text, "keyword "),
                },
                0x01 => write!(text, "function{} ", fields.le32()?),
                0x05 => write!(text, "{} ", fields.le32()?),
                0x10 => write!(text, "{} ", u64::from_le_bytes(fields.array()?)),
                0x20 => write!(text, "{:?} ", f64::from_le_bytes(fields.array()?)),
                0x30 | 0x31 | 0x34 | 0x37 => write!(text, "{} ", string(&mut fields)?),
                0x32 => write!(text, "@{} ", string(&mut fields)?),
                0x33 => write!(text, "${} ", string(&mut fields)?),
                0x35 => write!(text, ".{} ", string(&mut fields)?),
                0x36 => write!(text, "\"{}\" ", string(&mut fields)?),
                other => {
                    let operator = OPERATORS.get(usize::from(other.wrapping_sub(FIRST_OPERATOR)));
                    let unknown = || Error::damaged("its script has an unknown token");
                    write!(text, "{} ", operator.ok_or_else(unknown)?)
                }
            }
            .map_err(Error::damaged)?;
        }
        text.truncate(text.trim_end_matches(' ').len());
        text.push('\n');
    }
    Ok(text.into_bytes())
}

/// UTF-16, with each unit XORed with their count.
fn string(fields: &mut Fields) -> Result<String, Error> {
    let count = fields.le32()?;
    Ok(super::utf16(
        fields.bytes(count.saturating_mul(2))?,
        count as u16,
    ))
}
