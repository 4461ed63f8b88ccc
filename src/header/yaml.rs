//! YAML events to a tree that knows its spans, within limits on depth and on what aliases copy.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, StrInput, StructureStyle, Tag};

const MAX_DEPTH: usize = 64;
/// The most that aliases may copy in all. A byte of text counts as one, and a node as `NODE_WEIGHT`.
const MAX_COPIED_WEIGHT: usize = 256 * 1024;
const NODE_WEIGHT: usize = 16;

/// A YAML value with its place in the text.
#[derive(Debug, Clone)]
pub struct Node<'a> {
    /// For an alias, the span of what it copies.
    pub span: Range<usize>,
    pub style: Style,
    pub value: Value<'a>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// Unquoted, so it may stand for a number or a boolean.
    Plain,
    Quoted,
    /// In brackets or braces.
    Flow,
    /// Laid out by indentation.
    Block,
    /// A string whose span is exactly its text: tagged `!!str`, or repaired.
    Verbatim,
}

#[derive(Debug, Clone)]
pub enum Value<'a> {
    Null,
    Text(Cow<'a, str>),
    List(Vec<Node<'a>>),
    /// In order, with any repeated keys.
    Map(Vec<Pair<'a>>),
}

pub type Pair<'a> = (Node<'a>, Node<'a>);

/// Why a text cannot be read as YAML, and at which byte.
#[derive(Debug)]
pub struct Error {
    pub at: usize,
    pub cause: String,
    /// Whether the YAML is too deep or expands too far. Such a header is refused, never repaired.
    pub is_limit: bool,
}

impl Error {
    pub fn new(at: usize, cause: impl Into<String>) -> Self {
        Self { at, cause: cause.into(), is_limit: false }
    }

    fn limit(at: usize, cause: impl Into<String>) -> Self {
        Self { is_limit: true, ..Self::new(at, cause) }
    }
}

impl Node<'_> {
    pub fn as_str(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The weight of a copy, and how many levels it has.
    fn measure(&self) -> (usize, usize) {
        let add = |(weight, height): (usize, usize), child: &Node| {
            let (child_weight, child_height) = child.measure();
            (weight + child_weight, height.max(child_height + 1))
        };
        match &self.value {
            Value::Null => (NODE_WEIGHT, 0),
            Value::Text(text) => (NODE_WEIGHT + text.len(), 0),
            Value::List(items) => items.iter().fold((NODE_WEIGHT, 0), add),
            Value::Map(pairs) => {
                pairs.iter().flat_map(|(key, value)| [key, value]).fold((NODE_WEIGHT, 0), add)
            }
        }
    }
}

/// The fields of the one document in `text[range]`, placed in `text`.
pub fn parse(text: &str, range: Range<usize>) -> Result<Vec<Pair<'_>>, Error> {
    let parser = Parser::new_from_str(&text[range.clone()]);
    let mut builder = Builder { parser, range, anchors: HashMap::new(), copied: 0, closed_at: 0 };
    let mut root = None;
    loop {
        match builder.next()? {
            (Event::StreamEnd { .. }, _) => break,
            (Event::DocumentStart { .. }, span) if root.is_some() => {
                return Err(Error::new(span.start, "a second YAML document starts here"));
            }
            (Event::DocumentStart { .. }, _) => root = builder.node(0)?,
            _ => {}
        }
    }
    match root {
        None | Some(Node { value: Value::Null, .. }) => Ok(Vec::new()),
        Some(Node { value: Value::Map(pairs), .. }) => Ok(pairs),
        Some(other) => {
            Err(Error::new(other.span.start, "expected `key: value`, with a space after the colon"))
        }
    }
}

struct Builder<'a> {
    parser: Parser<'a, StrInput<'a>>,
    range: Range<usize>,
    anchors: HashMap<usize, Node<'a>>,
    copied: usize,
    /// The end of the collection that closed last.
    closed_at: usize,
}

impl<'a> Builder<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Range<usize>), Error> {
        let Range { start, end } = self.range;
        let place = |offset: Option<usize>| offset.map_or(start, |offset| end.min(start + offset));
        match self.parser.next_event() {
            Some(Ok((event, span))) => {
                Ok((event, place(span.start.byte_offset())..place(span.end.byte_offset())))
            }
            Some(Err(error)) => Err(Error {
                is_limit: matches!(error.kind(), ErrorKind::RecursionLimitExceeded),
                ..Error::new(place(error.marker().byte_offset()), error.info())
            }),
            None => Err(Error::new(end, "the text ends too early")),
        }
    }

    /// The next node, or `None` at the end of a collection.
    fn node(&mut self, depth: usize) -> Result<Option<Node<'a>>, Error> {
        let (event, span) = self.next()?;
        let at = span.start;
        check_depth(depth, at)?;
        let (node, anchor_id) = match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                // `description: !important` is text that YAML would drop as a tag.
                if depth == 1 && tag.as_deref().is_some_and(Tag::is_custom) {
                    return Err(Error::new(at, "`!` starts a tag that has no meaning here"));
                }
                (scalar(value, style, tag.as_deref(), span), anchor_id)
            }
            Event::SequenceStart { style, anchor_id, .. } => {
                let mut items = Vec::new();
                while let Some(item) = self.node(depth + 1)? {
                    items.push(item);
                }
                (collection(Value::List(items), style, at..self.closed_at.max(at)), anchor_id)
            }
            Event::MappingStart { style, anchor_id, .. } => {
                let mut pairs = Vec::new();
                while let Some(key) = self.node(depth + 1)?
                    && let Some(value) = self.node(depth + 1)?
                {
                    pairs.push((key, value));
                }
                (collection(Value::Map(merge(pairs)), style, at..self.closed_at.max(at)), anchor_id)
            }
            Event::Alias { anchor_id, .. } => {
                let node =
                    self.anchors.get(&anchor_id).ok_or_else(|| Error::new(at, "an alias holds itself"))?;
                return copy(node, depth, at, &mut self.copied).map(Some);
            }
            _ => {
                self.closed_at = span.end;
                return Ok(None);
            }
        };
        if anchor_id != 0 {
            self.anchors.insert(anchor_id, copy(&node, depth, at, &mut self.copied)?);
        }
        Ok(Some(node))
    }
}

fn check_depth(depth: usize, at: usize) -> Result<(), Error> {
    if depth > MAX_DEPTH {
        return Err(Error::limit(at, format!("values are nested more than {MAX_DEPTH} deep")));
    }
    Ok(())
}

fn copy<'a>(node: &Node<'a>, depth: usize, at: usize, copied: &mut usize) -> Result<Node<'a>, Error> {
    let (weight, height) = node.measure();
    check_depth(depth + height, at)?;
    *copied += weight;
    if *copied > MAX_COPIED_WEIGHT {
        return Err(Error::limit(at, "aliases expand to too much data"));
    }
    Ok(node.clone())
}

fn scalar<'a>(text: Cow<'a, str>, style: ScalarStyle, tag: Option<&Tag>, span: Range<usize>) -> Node<'a> {
    let style = match style {
        ScalarStyle::SingleQuoted { .. } | ScalarStyle::DoubleQuoted { .. } => Style::Quoted,
        ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. } => Style::Block,
        _ if !span.is_empty() && tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str")) => Style::Verbatim,
        _ => Style::Plain,
    };
    let is_null = style == Style::Plain && matches!(&*text, "" | "~" | "null" | "Null" | "NULL");
    Node { span, style, value: if is_null { Value::Null } else { Value::Text(text) } }
}

fn collection(value: Value<'_>, style: StructureStyle, span: Range<usize>) -> Node<'_> {
    Node { span, style: if style == StructureStyle::Flow { Style::Flow } else { Style::Block }, value }
}

/// Expands `<<` keys, through which a restriction may arrive. A map's own keys win, then the first merged.
fn merge(mut pairs: Vec<Pair<'_>>) -> Vec<Pair<'_>> {
    let is_merge = |(key, value): &mut Pair| {
        key.style == Style::Plain
            && key.as_str() == Some("<<")
            && matches!(value.value, Value::Map(_) | Value::List(_))
    };
    let sources: Vec<Pair> = pairs.extract_if(.., is_merge).collect();
    if sources.is_empty() {
        return pairs;
    }
    let name = |(key, _): &Pair| key.as_str().map(str::to_owned);
    let mut taken: HashSet<_> = pairs.iter().map(name).collect();
    let maps = sources.into_iter().flat_map(|(_, source)| match source.value {
        Value::List(maps) => maps,
        _ => vec![source],
    });
    for map in maps {
        if let Value::Map(merged) = map.value {
            pairs.extend(merged.into_iter().filter(|pair| taken.insert(name(pair))));
        }
    }
    pairs
}
