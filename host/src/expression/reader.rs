//! Looking into inputs, one level at a time, and keeping track of what was seen.

use super::fault::Fault;
use super::join::RelatedList;
use super::meter::Meter;
use super::value::{Access, CelValue, Key, Map, Special, Text, VALUE_BYTES, entry, whole_number};
use crate::model::value::{Data, MAX_DEPTH, Marks, Number, Truth, Value};

/// Beyond this, a floating-point number no longer tells whole numbers apart.
const MAX_EXACT: f64 = (1_u64 << 53) as f64;

pub(super) struct Reader<'a> {
    pub meter: Meter<'a>,
    /// The marks of all that has been looked at.
    pub marks: Marks,
    /// Each unknown of the inputs that has been met, once.
    pub unknowns: indexmap::IndexMap<*const (), Value>,
}

/// What a map or a list has under a key or an index.
pub(super) enum Member {
    Present(CelValue),
    Absent,
    /// An unknown, which may turn out to be absent.
    Perhaps(CelValue),
    /// What was looked into is neither a map nor a list, but has this type.
    NoHolder(&'static str),
}

impl Member {
    /// Whether it is there.
    pub fn presence(&self) -> Truth {
        match self {
            Self::Present(_) => Truth::Yes,
            Self::Perhaps(_) => Truth::Undecided,
            Self::Absent | Self::NoHolder(_) => Truth::No,
        }
    }
}

/// An asset or the like, which an expression can move but not read.
pub(super) struct Opaque(pub Value);

impl Special for Opaque {
    fn type_name(&self) -> &'static str {
        "opaque"
    }

    fn equals(&self, other: &CelValue) -> bool {
        other.as_special::<Self>().is_some_and(|other| self.0.equals(&other.0) == Truth::Yes)
    }
}

impl<'a> Reader<'a> {
    pub fn new(meter: Meter<'a>) -> Self {
        Self { meter, marks: Marks::default(), unknowns: indexmap::IndexMap::new() }
    }

    /// The top level of `value`.
    #[inline]
    fn look<'v>(&mut self, value: &'v Value, access: Access) -> Result<&'v Data, Fault> {
        let (data, marks) = (value.data(), value.marks());
        if marks.secret || !marks.dependencies.is_empty() || matches!(data, Data::Unknown) {
            self.take_note(value, access)?;
        }
        self.meter.work(1)?;
        Ok(data)
    }

    /// Keeps track of a value that is marked or unknown, as few are.
    #[cold]
    fn take_note(&mut self, value: &Value, access: Access) -> Result<(), Fault> {
        if value.is_secret() && !access.secrets {
            return Err(Fault::Secret);
        }
        self.meter.work(value.marks().dependencies.len())?;
        self.marks.add(value.marks());
        self.note_if_unknown(value);
        Ok(())
    }

    pub fn note_if_unknown(&mut self, value: &Value) -> bool {
        if value.is_unknown() {
            self.unknowns.entry(value.address()).or_insert_with(|| value.clone());
        }
        value.is_unknown()
    }

    /// Whether an entry with this value may turn out to be absent. That tells nothing of a secret.
    pub fn may_be_absent(&mut self, value: &CelValue) -> bool {
        match value {
            CelValue::Unread(value, _) if self.note_if_unknown(value) => {
                self.marks.add_dependencies(value.marks());
                true
            }
            other => matches!(other, CelValue::Unknown),
        }
    }

    /// `value` with its top level read. Its members may still be unread.
    #[inline]
    pub fn open(&mut self, value: CelValue) -> Result<CelValue, Fault> {
        if let Some(RelatedList { related, access }) = value.as_special() {
            let list = if related.may_be_more() { Value::unknown() } else { related.listed().clone() };
            return self.open_input(&list, *access);
        }
        match value {
            CelValue::Unread(input, access) => self.open_input(&input, access),
            open => Ok(open),
        }
    }

    fn open_input(&mut self, value: &Value, access: Access) -> Result<CelValue, Fault> {
        let unread = |member: &Value| CelValue::Unread(member.clone(), access);
        Ok(match self.look(value, access)? {
            Data::Null => CelValue::Null,
            Data::Boolean(truth) => CelValue::Bool(*truth),
            Data::Number(number) => number_of(number),
            Data::Text(_) => CelValue::Text(Text::Shared(value.clone())),
            Data::List(items) => {
                self.meter.allocate(items.len() * VALUE_BYTES)?;
                CelValue::List(items.iter().map(unread).collect())
            }
            Data::Map(entries) => {
                self.meter.allocate(entries.keys().map(|key| 2 * VALUE_BYTES + key.len()).sum())?;
                let present = entries.iter().filter(|(_, entry)| !(access.nulls_are_absent && entry.is_null()));
                present.map(|(key, entry)| (Key::Text(key.as_str().into()), unread(entry))).collect::<Map>().into()
            }
            Data::Opaque(_) => CelValue::Special(std::sync::Arc::new(Opaque(value.clone()))),
            Data::Unknown => CelValue::Unknown,
        })
    }

    /// The text that `value` is, if it is any. That reads as much as opening it does, and copies nothing.
    pub fn text<'v>(&mut self, value: &'v CelValue) -> Result<Option<&'v str>, Fault> {
        Ok(match value {
            CelValue::Text(text) => Some(text),
            CelValue::Unread(value, access) => self.look(value, *access).map(|_| value.as_text())?,
            _ => None,
        })
    }

    /// All of `value`, or nothing if any part of it is unknown.
    pub fn read_all(&mut self, value: CelValue) -> Result<Option<CelValue>, Fault> {
        self.read_within(value, 0)
    }

    fn read_within(&mut self, value: CelValue, depth: usize) -> Result<Option<CelValue>, Fault> {
        check_depth(depth)?;
        Ok(match self.open(value)? {
            CelValue::Unknown => None,
            CelValue::Optional(Some(inner)) => {
                self.meter.allocate(VALUE_BYTES)?;
                self.read_within((*inner).clone(), depth + 1)?.map(|inner| CelValue::optional(Some(inner)))
            }
            CelValue::List(items) => {
                self.meter.allocate((1 + items.len()) * VALUE_BYTES)?;
                let read = items.iter().map(|item| self.read_within(item.clone(), depth + 1));
                read.collect::<Result<Option<Vec<_>>, _>>()?.map(CelValue::from)
            }
            CelValue::Map(entries) => {
                self.meter.allocate((1 + entries.len()) * 2 * VALUE_BYTES)?;
                let mut read = Map::with_capacity(entries.len());
                for (key, entry) in entries.iter() {
                    let Some(entry) = self.read_within(entry.clone(), depth + 1)? else { return Ok(None) };
                    self.meter.scan(key.length())?;
                    read.insert(key.clone(), entry);
                }
                Some(read.into())
            }
            scalar => Some(scalar),
        })
    }

    /// What the input `holder` has under `key`, if it is a map and has anything there.
    #[inline]
    pub fn entry<'v>(&mut self, holder: &'v Value, access: Access, key: &str) -> Result<Option<&'v Value>, Fault> {
        self.meter.scan(key.len())?;
        self.look(holder, access)?;
        Ok(present_entry(holder, access, key))
    }

    /// What `holder` has under `key`, which is open and known. No other member of an input is touched.
    pub fn member(&mut self, holder: &CelValue, key: &CelValue) -> Result<Member, Fault> {
        if let CelValue::Text(text) = key {
            self.meter.scan(text.len())?;
        }
        let found = match holder {
            CelValue::Unread(value, access) => match (self.look(value, *access)?, key) {
                (Data::Map(_), CelValue::Text(key)) => {
                    present_entry(value, *access, key).map(|entry| CelValue::Unread(entry.clone(), *access))
                }
                (Data::Map(_), _) => None,
                (Data::List(items), _) => return item(items, key, |item| CelValue::Unread(item.clone(), *access)),
                _ => {
                    let scalar = self.open(holder.clone())?;
                    return self.member(&scalar, key);
                }
            },
            CelValue::Map(entries) => entry(entries, key).cloned(),
            CelValue::List(items) => return item(items, key, CelValue::clone),
            CelValue::Unknown => Some(CelValue::Unknown),
            list if list.as_special::<RelatedList>().is_some() => {
                let list = self.open(list.clone())?;
                return self.member(&list, key);
            }
            other => return Ok(Member::NoHolder(other.type_name())),
        };
        Ok(match found {
            Some(value) if self.may_be_absent(&value) => Member::Perhaps(value),
            Some(value) => Member::Present(value),
            None => Member::Absent,
        })
    }

    /// Whether `value` is a map, found without going through its entries.
    pub fn is_map(&mut self, value: &CelValue) -> Result<bool, Fault> {
        match value {
            CelValue::Unread(value, access) => Ok(matches!(self.look(value, *access)?, Data::Map(_))),
            other => Ok(matches!(other, CelValue::Map(_))),
        }
    }

    /// `size(value)`. That of a map is unknown while one of its entries is.
    pub fn size(&mut self, value: CelValue) -> Result<CelValue, Fault> {
        if let CelValue::Unread(value, access) = &value
            && let Data::List(items) = self.look(value, *access)?
        {
            return Ok(CelValue::Int(items.len() as i64));
        }
        let size = match self.open(value)? {
            CelValue::Unknown => return Ok(CelValue::Unknown),
            CelValue::Text(text) => self.meter.scan(text.len()).map(|()| text.chars().count())?,
            CelValue::Bytes(bytes) => bytes.len(),
            CelValue::List(items) => items.len(),
            CelValue::Map(entries) => {
                self.meter.work(entries.len())?;
                if entries.values().filter(|entry| self.may_be_absent(entry)).count() > 0 {
                    return Ok(CelValue::Unknown);
                }
                entries.len()
            }
            other => return Err(Fault::invalid(format_args!("a value of type {} has no size", other.type_name()))),
        };
        Ok(CelValue::Int(size as i64))
    }
}

/// Each call can wrap a value once more, so one that an expression made may be deeper than any input.
pub(super) fn check_depth(depth: usize) -> Result<(), Fault> {
    if depth > MAX_DEPTH {
        Err(Fault::invalid(format_args!("a value is nested more than {MAX_DEPTH} deep")))
    } else {
        Ok(())
    }
}

fn present_entry<'v>(map: &'v Value, access: Access, key: &str) -> Option<&'v Value> {
    map.get(key).filter(|entry| !(access.nulls_are_absent && entry.is_null()))
}

fn item<T>(items: &[T], index: &CelValue, as_value: impl Fn(&T) -> CelValue) -> Result<Member, Fault> {
    let Some(index) = whole_number(index) else {
        return match index {
            CelValue::Text(_) => Ok(Member::NoHolder("list")),
            other => Err(Fault::invalid(format_args!("this {} is no index of a list", other.type_name()))),
        };
    };
    let found = usize::try_from(index).ok().and_then(|index| items.get(index));
    Ok(found.map_or(Member::Absent, |item| Member::Present(as_value(item))))
}

/// Pulumi and JSON do not tell `2.0` from `2`, so a whole number is an `int` however it was written.
fn number_of(number: &Number) -> CelValue {
    let double = number.as_f64().unwrap_or_default();
    match number.as_i64() {
        Some(whole) => CelValue::Int(whole),
        None if double.fract() == 0.0 && double.abs() <= MAX_EXACT => CelValue::Int(double as i64),
        None => CelValue::Double(double),
    }
}
