//! The value itself: its content, its marks, and the ways to reach what is inside it.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use serde_json::Number;

use super::marks::Marks;
use super::path::Segment;

/// A map that keeps its keys in the order they were written.
pub type Map = indexmap::IndexMap<String, Value>;

/// Going through this many keys takes less time than hashing one.
const FEW_ENTRIES: usize = 16;

/// What a value is, apart from its marks.
#[derive(Clone)]
pub enum Data {
    /// An explicit null, which is not the same as an absent key.
    Null,
    /// True or false.
    Boolean(bool),
    /// A finite number.
    Number(Number),
    /// Unicode text.
    Text(String),
    /// A list.
    List(Vec<Value>),
    /// A map with text keys.
    Map(Map),
    /// Something that a pack can move but neither read nor make.
    Opaque(Opaque),
    /// Not known until the update.
    Unknown,
}

/// An asset, an archive, a resource reference or the like.
#[derive(Clone)]
pub struct Opaque {
    /// What to call it in messages, such as `asset`.
    pub kind: &'static str,
    /// Whatever the way in needs to write it back.
    pub content: Value,
}

/// The bytes that a value arrived as, decoded one level at a time when something reads them.
pub trait Source: Any + Send + Sync {
    /// Decodes the top level. A way in checks its input beforehand, so this cannot fail.
    fn decode(&self) -> (Data, Marks);

    /// Appends all of the value as JSON without decoding it, if it can and nothing in it is marked, unknown or opaque.
    /// What it has appended when it returns false is dropped.
    fn write_plain_json(&self, _text: &mut Vec<u8>) -> bool {
        false
    }
}

/// A number or a boolean, and the text that a user wrote for it.
struct Spelt(Data, String);

impl Source for Spelt {
    fn decode(&self) -> (Data, Marks) {
        (self.0.clone(), Marks::default())
    }
}

/// A property value with its secrecy and dependencies. Cloning is cheap.
#[derive(Clone)]
pub struct Value(Arc<Node>);

#[derive(Clone)]
struct Node {
    decoded: OnceLock<(Data, Marks)>,
    source: Option<Arc<dyn Source>>,
}

impl Value {
    /// A value with the given marks.
    pub fn new(data: Data, marks: Marks) -> Self {
        Self(Arc::new(Node { decoded: OnceLock::from((data, marks)), source: None }))
    }

    /// A value that is decoded when it is first read.
    pub fn lazy(source: impl Source) -> Self {
        Self(Arc::new(Node { decoded: OnceLock::new(), source: Some(Arc::new(source)) }))
    }

    /// A value that is not known until the update.
    pub fn unknown() -> Self {
        Data::Unknown.into()
    }

    /// What this value arrived as, provided that nothing in it has been edited.
    pub fn source<S: Source>(&self) -> Option<&S> {
        let source: &dyn Any = self.any_source()?;
        source.downcast_ref()
    }

    /// As [`Value::source`], whatever its type.
    pub(super) fn any_source(&self) -> Option<&dyn Source> {
        self.0.source.as_deref()
    }

    fn decoded(&self) -> &(Data, Marks) {
        self.0.decoded.get_or_init(|| match &self.0.source {
            Some(source) => source.decode(),
            None => unreachable!("a value without a source is made decoded"),
        })
    }

    /// Opens this value for editing, copying its top level if it is shared.
    fn decoded_mut(&mut self) -> &mut (Data, Marks) {
        self.decoded();
        let node = Arc::make_mut(&mut self.0);
        node.source = None;
        node.decoded.get_mut().expect("decoded just above")
    }

    /// The content, secret or not.
    pub fn data(&self) -> &Data {
        &self.decoded().0
    }

    /// The content, for editing. Other clones of this value stay as they are.
    pub fn data_mut(&mut self) -> &mut Data {
        &mut self.decoded_mut().0
    }

    /// The marks on this value itself, without those of its containers or its members.
    pub fn marks(&self) -> &Marks {
        &self.decoded().1
    }

    /// The marks of this value and of everything inside it.
    pub fn marks_within(&self) -> Marks {
        let mut marks = Marks::default();
        self.gather_marks(&mut marks);
        marks
    }

    fn gather_marks(&self, marks: &mut Marks) {
        marks.add(self.marks());
        self.members().for_each(|member| member.gather_marks(marks));
    }

    /// The marks that hold at `path`: those of this value and of each one on the way.
    pub fn marks_along(&self, path: &[Segment]) -> Marks {
        let mut marks = Marks::default();
        for value in self.along(path) {
            marks.add(value.marks());
        }
        marks
    }

    /// Adds marks. Nothing takes one away.
    pub fn mark(&mut self, marks: &Marks) {
        if !self.marks().covers(marks) {
            // Other sources hold the marks too, so they no longer stand for the value.
            let spelt = self.source::<Spelt>().and(self.0.source.clone());
            self.decoded_mut().1.add(marks);
            Arc::make_mut(&mut self.0).source = spelt;
        }
    }

    /// This value with `marks` added.
    #[must_use]
    pub fn marked(mut self, marks: &Marks) -> Self {
        self.mark(marks);
        self
    }

    /// This value, made secret.
    #[must_use]
    pub fn into_secret(self) -> Self {
        self.marked(&Marks::SECRET)
    }

    /// Whether both are the very same value, so that nothing in it was edited.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// What [`Value::is`] compares, for use as the key of a set.
    pub(crate) fn address(&self) -> *const () {
        Arc::as_ptr(&self.0).cast()
    }

    /// Whether this value itself is marked secret.
    pub fn is_secret(&self) -> bool {
        self.marks().secret
    }

    /// Whether this value itself is unknown.
    pub fn is_unknown(&self) -> bool {
        matches!(self.data(), Data::Unknown)
    }

    /// Whether this value is null.
    pub fn is_null(&self) -> bool {
        matches!(self.data(), Data::Null)
    }

    /// Whether this value is the boolean `true`.
    pub fn is_true(&self) -> bool {
        matches!(self.data(), Data::Boolean(true))
    }

    /// The text, if this is text.
    pub fn as_text(&self) -> Option<&str> {
        match self.data() {
            Data::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The items, if this is a list.
    pub fn as_list(&self) -> Option<&[Value]> {
        match self.data() {
            Data::List(items) => Some(items),
            _ => None,
        }
    }

    /// The entries, if this is a map.
    pub fn as_map(&self) -> Option<&Map> {
        match self.data() {
            Data::Map(entries) => Some(entries),
            _ => None,
        }
    }

    /// Whether this value is a number or a boolean.
    pub fn is_number_or_boolean(&self) -> bool {
        matches!(self.data(), Data::Number(_) | Data::Boolean(_))
    }

    /// This number or boolean, which wherever it is used as text reads as `text`. The number 1.1 may be the tag `1.10`.
    #[must_use]
    pub fn spelt_as(&self, text: &str) -> Self {
        Self::lazy(Spelt(self.data().clone(), text.to_owned())).marked(self.marks())
    }

    /// Text as it is, and a number or a boolean as it was or would be written.
    pub fn spelling(&self) -> Option<std::borrow::Cow<'_, str>> {
        if let Some(Spelt(_, text)) = self.source() {
            return Some(text.into());
        }
        match self.data() {
            Data::Text(text) => Some(text.into()),
            Data::Number(number) => Some(number.to_string().into()),
            Data::Boolean(truth) => Some(truth.to_string().into()),
            _ => None,
        }
    }

    /// The entry called `key`, if this is a map that has one.
    pub fn get(&self, key: &str) -> Option<&Value> {
        let entries = self.as_map()?;
        if entries.len() > FEW_ENTRIES {
            return entries.get(key);
        }
        entries.iter().find(|(own, _)| *own == key).map(|(_, entry)| entry)
    }

    /// The entry or the item that `segment` names.
    pub fn member(&self, segment: &Segment) -> Option<&Value> {
        match segment {
            Segment::Key(key) => self.get(key),
            Segment::Index(index) => self.as_list()?.get(*index),
        }
    }

    /// The value that these keys lead to, through maps alone.
    pub fn under(&self, keys: &[&str]) -> Option<&Value> {
        keys.iter().try_fold(self, |value, key| value.get(key))
    }

    /// The value at `path`, without the marks of its containers.
    pub fn at(&self, path: &[Segment]) -> Option<&Value> {
        path.iter().try_fold(self, Value::member)
    }

    /// The value at `path`, for editing.
    pub fn at_mut(&mut self, path: &[Segment]) -> Option<&mut Value> {
        self.at(path)?;
        path.iter().try_fold(self, |value, segment| match (value.data_mut(), segment) {
            (Data::Map(entries), Segment::Key(key)) => entries.get_mut(key),
            (Data::List(items), Segment::Index(index)) => items.get_mut(*index),
            _ => None,
        })
    }

    /// This value, then each one on the way to `path`, for as long as they exist.
    pub fn along<'a>(&'a self, path: &'a [Segment]) -> impl Iterator<Item = &'a Value> {
        let mut segments = path.iter();
        std::iter::successors(Some(self), move |value| value.member(segments.next()?))
    }

    /// The start of `path` that is safe to show: it exists, and names nothing inside a secret.
    pub fn public_part<'a>(&self, path: &'a [Segment]) -> &'a [Segment] {
        let open = self.along(path).take_while(|value| !value.is_secret()).count();
        let existing = self.along(path).count() - 1;
        &path[..open.min(existing)]
    }

    /// The items of a list or the values of a map.
    pub fn members(&self) -> impl Iterator<Item = &Value> {
        let items = self.as_list().into_iter().flatten();
        items.chain(self.as_map().into_iter().flat_map(Map::values))
    }

    /// Whether `test` holds for this value or for any inside it.
    pub fn contains(&self, test: &impl Fn(&Value) -> bool) -> bool {
        test(self) || self.members().any(|member| member.contains(test))
    }

    /// Applies `change` to each outermost value for which `test` holds. The rest stay the very same.
    pub fn change_where(&mut self, test: &impl Fn(&Value) -> bool, change: &mut impl FnMut(&mut Value)) {
        if test(self) {
            change(self);
        } else if self.contains(test) {
            match self.data_mut() {
                Data::Map(entries) => entries.values_mut().for_each(|entry| entry.change_where(test, change)),
                Data::List(items) => items.iter_mut().for_each(|item| item.change_where(test, change)),
                _ => {}
            }
        }
    }

    /// What to call this kind of value in a message, with its article.
    pub fn describe(&self) -> &'static str {
        match self.data() {
            Data::Null => "null",
            Data::Boolean(_) => "a boolean",
            Data::Number(_) => "a number",
            Data::Text(_) => "text",
            Data::List(_) => "a list",
            Data::Map(_) => "a map",
            Data::Opaque(_) => "an asset or another opaque value",
            Data::Unknown => "an unknown value",
        }
    }
}

impl From<Data> for Value {
    fn from(data: Data) -> Self {
        Self::new(data, Marks::default())
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Data::Text(text).into()
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Data::Boolean(truth).into()
    }
}

impl From<Map> for Value {
    fn from(entries: Map) -> Self {
        Data::Map(entries).into()
    }
}

impl From<Vec<Value>> for Value {
    fn from(items: Vec<Value>) -> Self {
        Data::List(items).into()
    }
}
