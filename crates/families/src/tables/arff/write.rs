use std::collections::HashSet;
use std::io::{self, Write};

use super::tokens::{ID_COMMENT, quote};
use crate::tables::features::{FeatureRow, Layout};
use crate::tables::text::write_value;

/// Writes dense rows with the family last, where Weka looks for the class.
pub fn write(
    out: &mut dyn Write,
    layout: Layout<'_>,
    rows: &mut dyn Iterator<Item = FeatureRow<'_>>,
) -> io::Result<()> {
    writeln!(out, "@relation malcast\n")?;
    for column in layout.columns {
        let kind = if column.boolean { "{0,1}" } else { "numeric" };
        writeln!(out, "@attribute {} {kind}", quote(&column.name))?;
    }
    let families: Vec<_> = layout.families.iter().map(|family| quote(family)).collect();
    writeln!(out, "@attribute family {{{}}}\n\n@data", families.join(","))?;
    let declared: HashSet<_> = layout.families.iter().map(String::as_str).collect();
    let mut line = Vec::new();
    for row in rows {
        line.clear();
        writeln!(line, "{ID_COMMENT}{}", quote(row.id))?;
        for value in row.values {
            write_value(&mut line, value, "?")?;
            line.push(b',');
        }
        let family = row.family.filter(|family| declared.contains(family));
        writeln!(line, "{}", family.map_or("?".to_owned(), quote))?;
        out.write_all(&line)?;
    }
    Ok(())
}
