//! The signatures in `library.txt`, and the choice among a function's overloads.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::types::Type;

pub struct Overload {
    pub arguments: Vec<Type<'static>>,
    result: Type<'static>,
}

/// The functions, then the methods.
static FUNCTIONS: LazyLock<[HashMap<&str, Vec<Overload>>; 2]> = LazyLock::new(|| {
    let mut functions: [HashMap<_, Vec<Overload>>; 2] = Default::default();
    let lines = include_str!("library.txt").lines().filter(|line| !line.starts_with('#'));
    for (names, signature) in lines.filter_map(|line| line.split_once(" : ")) {
        for name in names.split(' ') {
            let table = &mut functions[usize::from(name.starts_with('.'))];
            table.entry(name.trim_start_matches('.')).or_default().extend(overloads(signature));
        }
    }
    functions
});

fn overloads(signature: &'static str) -> impl Iterator<Item = Overload> {
    let mut choices: Vec<Vec<Type<'static>>> = vec![vec![]];
    for word in signature.split(' ').filter(|word| *word != "->") {
        let longer = |before: &Vec<Type<'static>>| {
            let next = |text| if text == "=" { before[0].clone() } else { read(text) };
            word.split('|').map(|text| [before.as_slice(), &[next(text)]].concat()).collect::<Vec<_>>()
        };
        choices = choices.iter().flat_map(longer).collect();
    }
    choices.into_iter().filter_map(|mut arguments| Some(Overload { result: arguments.pop()?, arguments }))
}

fn read(text: &'static str) -> Type<'static> {
    match (text, text.strip_suffix('>').and_then(|open| open.split_once('<'))) {
        (_, Some(("map", inner))) => Type::Generic("map", inner.splitn(2, ',').map(read).collect()),
        (_, Some((name, inner))) => Type::Generic(name, [read(inner)].into()),
        ("A", _) => Type::Parameter(0),
        ("B", _) => Type::Parameter(1),
        ("dyn", _) => Type::Dyn,
        _ => Type::Simple(text),
    }
}

pub fn find(name: &str, is_method: bool) -> Option<&'static [Overload]> {
    FUNCTIONS[usize::from(is_method)].get(name).map(Vec::as_slice)
}

pub fn names(is_method: bool) -> impl Iterator<Item = &'static str> {
    FUNCTIONS[usize::from(is_method)].keys().copied()
}

impl Overload {
    /// The type of the result, if the overload takes these arguments.
    pub fn apply<'a, 't>(&self, arguments: impl ExactSizeIterator<Item = &'t Type<'a>>) -> Option<Type<'a>>
    where
        'a: 't,
    {
        let mut bound = [Type::Unknown, Type::Unknown];
        let fits = self.arguments.len() == arguments.len()
            && self.arguments.iter().zip(arguments).all(|(wanted, found)| wanted.admits(found, &mut bound));
        fits.then(|| self.result.with(&bound))
    }
}
