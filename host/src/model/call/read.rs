//! Reading values, and keeping track of what was read.

use super::{Call, Kind, Refusal, View};
use crate::model::value::{Data, MAX_PATHS_BYTES, Marks, Pattern, Search, Secrets, Selector, Value};
use crate::model::{Hidden, Unseen};

impl Call {
    /// The resource's properties.
    pub fn props(&self) -> View {
        self.miss_inputs();
        View::of_resource(&self.resource.props)
    }

    /// The resource's options. A hidden one is missing from the map, and unknown to whoever asks for it by name.
    pub fn options(&self) -> View {
        View { hidden_options: self.resource.hidden.options, ..View::of_resource(&self.resource.options) }
    }

    /// The deployment, and the resource's place in it.
    pub fn context(&self) -> View {
        let mut context = self.resource.context(&self.deployment);
        if let Data::Map(entries) = context.data_mut() {
            entries.extend(self.needed.clone());
        }
        View::of_context(context)
    }

    /// Notes that something with these marks was looked at through `view`.
    fn read(&mut self, view: &View, marks: &Marks) {
        self.influence.add_dependencies(marks);
        self.influence.secret |= marks.secret && view.revealed;
    }

    /// Notes what the unknowns in `view` stand for, if that is part of the context.
    pub(super) fn meet_unknowns(&mut self, view: &View) {
        let mut pending = Vec::from_iter(view.value.as_ref().filter(|_| view.of_context));
        while let Some(value) = pending.pop() {
            if let Some(unseen) = Unseen::of(value).filter(|unseen| !self.unseen.contains(unseen)) {
                self.unseen.push(unseen);
            }
            pending.extend(value.members());
        }
    }

    /// What `view` is.
    pub fn kind(&mut self, view: &View) -> Kind {
        if view.is_withheld() {
            return Kind::Withheld;
        }
        self.read(view, &view.marks);
        match view.value.as_ref().map(Value::data) {
            None => Kind::Absent,
            Some(Data::Null) => Kind::Null,
            Some(Data::Boolean(_)) => Kind::Boolean,
            Some(Data::Number(_)) => Kind::Number,
            Some(Data::Text(_)) => Kind::Text,
            Some(Data::List(_)) => Kind::Sequence,
            Some(Data::Map(_)) => Kind::Mapping,
            Some(Data::Opaque(_)) => Kind::Opaque,
            Some(Data::Unknown) => {
                self.miss_options(view.hidden_options);
                self.meet_unknowns(view);
                Kind::Unknown
            }
        }
    }

    /// The URNs that `view` depends on.
    pub fn dependencies(&mut self, view: &View) -> Vec<String> {
        self.miss(Hidden { dependencies: view.of_resource && self.resource.hidden.dependencies, ..Hidden::default() });
        match self.kind(view) {
            Kind::Withheld => Vec::new(),
            _ => view.marks.dependencies.iter().map(|urn| urn.to_string()).collect(),
        }
    }

    /// The value at the one place that `path` names.
    pub fn at(&self, view: &View, path: &str) -> Result<View, Refusal> {
        let Some(pattern) = self.pattern(path)? else { return Ok(view.standing_for(None, &Marks::default())) };
        let many = || Refusal::Misuse(format!("`{}` may name many places: use `select` to read it", self.quote(path)));
        if let Some(exact) = pattern.exact() {
            return Ok(view.descend(&exact));
        }
        if !pattern.selectors.iter().all(|selector| matches!(selector, Selector::Exact(_) | Selector::File(_))) {
            return Err(many());
        }
        let found = self.search(view, &pattern, path)?.places.pop();
        Ok(found.map_or_else(|| view.standing_for(None, &Marks::default()), |found| view.of_found(&found)))
    }

    /// Each place that `path` names, with its own path.
    pub fn select(&mut self, view: &View, path: &str) -> Result<Vec<(String, View)>, Refusal> {
        let places = self.places(view, path)?;
        if view.of_resource {
            let found = places.iter().any(|(_, there)| there.value.is_some() || there.is_secret());
            self.note_selection(path, found)?;
        }
        Ok(places)
    }

    fn places(&mut self, view: &View, path: &str) -> Result<Vec<(String, View)>, Refusal> {
        let Some(pattern) = self.pattern(path)? else { return Ok(Vec::new()) };
        if view.is_withheld() {
            return Ok(vec![(pattern.to_string(), view.standing_for(None, &Marks::SECRET))]);
        }
        match pattern.selectors.first() {
            Some(Selector::Exact(first)) if !view.hidden_option_at(first).is_empty() => {
                return Ok(vec![(pattern.to_string(), view.descend(std::slice::from_ref(first)))]);
            }
            Some(Selector::Each) => self.miss_options(view.hidden_options),
            _ => {}
        }
        let search = self.search(view, &pattern, path)?;
        self.read(view, &search.consulted);
        let mut places = Vec::with_capacity(search.places.len());
        for found in &search.places {
            let selectors = [&found.followed[..], &pattern.selectors[found.followed.len()..]].concat();
            let (path, there) = (Pattern { anchor: None, selectors }.to_string(), view.of_found(found));
            self.charge(path.len() + there.bytes())?;
            places.push((path, there));
        }
        Ok(places)
    }

    /// The places that `pattern`, which is written `path`, names below `view`.
    fn search(&self, view: &View, pattern: &Pattern, path: &str) -> Result<Search, Refusal> {
        let root = view.value.clone().unwrap_or_else(|| Data::Null.into()).marked(&view.marks);
        let search = Search::of(&root, &pattern.selectors, view.revealed, self.file_editor.files);
        let search = search.map_err(|cause| Refusal::Misuse(format!("cannot read `{}`: {cause}", self.quote(path))))?;
        if search.bytes > MAX_PATHS_BYTES { Err(Refusal::TooLarge) } else { Ok(search) }
    }

    /// The keys of a map.
    pub fn keys(&mut self, view: &View) -> Result<Vec<String>, Refusal> {
        self.miss_options(view.hidden_options);
        match (self.kind(view), view.value.as_ref().and_then(Value::as_map)) {
            (Kind::Mapping, Some(entries)) => Ok(entries.keys().cloned().collect()),
            _ => Err(Refusal::Misuse("it asks for the keys of something other than a map".into())),
        }
    }

    /// The number of members of a list or a map.
    pub fn length(&mut self, view: &View) -> Result<usize, Refusal> {
        self.miss_options(view.hidden_options);
        match (self.kind(view), view.value.as_ref().map(Value::data)) {
            (Kind::Sequence, Some(Data::List(items))) => Ok(items.len()),
            (Kind::Mapping, Some(Data::Map(entries))) => Ok(entries.len()),
            _ => Err(Refusal::Misuse("it asks for the length of something other than a list or a map".into())),
        }
    }

    /// The whole value as JSON, with markers for what cannot be read.
    pub fn json(&mut self, view: &View) -> String {
        self.miss_options(view.hidden_options);
        self.meet_unknowns(view);
        let value = match &view.value {
            Some(value) if !view.is_withheld() => value.clone(),
            _ => Data::Null.into(),
        };
        let secrets = if view.revealed { Secrets::Expose } else { Secrets::Redact };
        let (text, marks) = value.marked(&view.marks).to_json_text(secrets);
        self.read(view, &marks);
        text
    }

    /// The same value, with its secrets readable.
    pub fn reveal(&self, view: &View) -> Result<View, Refusal> {
        if !self.grants.reads_secrets() {
            return Err(Refusal::SecretRead);
        }
        Ok(View { revealed: true, ..view.clone() })
    }
}
