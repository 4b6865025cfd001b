//! The fields of a JSON record, by name and type.

use std::borrow::Cow;

use malcast_table::quoted;

use super::json::Node;

/// Fails with a cause, to which the reader adds the file and the line.
pub(super) type Result<T, E = String> = std::result::Result<T, E>;

/// A value with its key, for messages.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub(super) key: &'a str,
    /// Without any, the field is blank: it is zero or empty, and so is each field in it.
    nodes: &'a [Node<'a>],
}

/// Takes the nodes of the first value.
fn take_value<'a>(nodes: &mut &'a [Node<'a>]) -> Option<&'a [Node<'a>]> {
    match nodes.first()? {
        Node::List(held) | Node::Object(held) => nodes.split_off(..1 + held),
        _ => nodes.split_off(..1),
    }
}

impl<'a> Field<'a> {
    pub(super) const BLANK: Self = Self {
        key: "",
        nodes: &[],
    };

    pub(super) fn record(nodes: &'a [Node<'a>]) -> Self {
        let key = "the record";
        Self { key, nodes }
    }

    /// Blank, if it is an empty list or object.
    pub(super) fn or_blank(self) -> Self {
        match self.nodes {
            [Node::List(0) | Node::Object(0)] => Self::BLANK,
            _ => self,
        }
    }

    pub(super) fn is_blank(self) -> bool {
        self.nodes.is_empty()
    }

    pub(super) fn find(self, key: &str) -> Option<Self> {
        self.entries().ok()?.find(|field| field.key == key)
    }

    pub(super) fn get(self, key: &'a str) -> Result<Self> {
        if self.is_blank() {
            return Ok(Self { key, ..self });
        }
        let found = self.entries()?.find(|field| field.key == key);
        found.ok_or_else(|| format!("there is no field `{key}`"))
    }

    pub(super) fn entries(self) -> Result<impl Iterator<Item = Self>> {
        let mut rest = match self.nodes {
            [Node::Object(_), rest @ ..] | rest @ [] => rest,
            _ => return Err(self.is_not("an object")),
        };
        Ok(std::iter::from_fn(move || {
            let Node::Text(key) = rest.split_off_first()? else {
                return None;
            };
            take_value(&mut rest).map(|nodes| Self { key, nodes })
        }))
    }

    pub(super) fn items(self) -> Result<impl Iterator<Item = Self> + Clone> {
        let mut rest = match self.nodes {
            [Node::List(_), rest @ ..] | rest @ [] => rest,
            _ => return Err(self.is_not("a list")),
        };
        Ok(std::iter::from_fn(move || {
            take_value(&mut rest).map(|nodes| Self { nodes, ..self })
        }))
    }

    #[inline]
    pub(super) fn number(self) -> Result<f64> {
        match self.nodes {
            [Node::Number(number)] => Ok(*number),
            [] => Ok(0.0),
            _ => Err(self.is_not("a number")),
        }
    }

    #[inline]
    pub(super) fn text(self) -> Result<&'a str> {
        match self.nodes {
            [Node::Text(text)] => Ok(text),
            [] => Ok(""),
            _ => Err(self.is_not("text")),
        }
    }

    pub(super) fn texts(self) -> Result<Vec<&'a str>> {
        self.items()?.map(Self::text).collect()
    }

    /// The value as a table's cell would hold it.
    pub(super) fn cell(self) -> Result<Cow<'a, str>> {
        match self.nodes {
            [Node::Null] => Ok("".into()),
            [Node::Number(number)] => Ok(number.to_string().into()),
            _ => self.text().map(Cow::from),
        }
    }

    #[cold]
    fn is_not(self, kind: &str) -> String {
        format!("a value of {} is not {kind}", quoted(self.key))
    }
}
