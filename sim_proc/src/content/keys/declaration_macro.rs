//! The types that describe a TOML table and its keys, and the macro that declares them.

use ValueType::{AnyOf, Choice, Integer, Number, Tuple};

/// The values that a key takes. Ranges here are hints for editors, and validation enforces the exact limits.
pub(super) enum ValueType {
    Boolean,
    Text,
    Number,
    NonNegative,
    Positive,
    /// A number in an inclusive range.
    Between(u32, u32),
    Integer,
    /// An integer in an inclusive range.
    IntegerBetween(u32, u32),
    /// One of these integers.
    IntegerChoice(&'static [u32]),
    /// One of these words.
    Choice(&'static [&'static str]),
    /// Linear `[r, g, b]`, or sRGB as `"#rrggbb"`.
    Color,
    /// An array with exactly this many items.
    Tuple(&'static ValueType, u32),
    Array(&'static ValueType),
    /// The table with this [`Key::NAME`].
    Table(&'static str),
    /// A table whose keys the author chooses, and whose values all have this type.
    Map(&'static ValueType),
    AnyOf(&'static [ValueType]),
}

pub(super) const PAIR: ValueType = Tuple(&Number, 2);
pub(super) const INTEGER_PAIR: ValueType = Tuple(&Integer, 2);
pub(super) const VECTOR: ValueType = Tuple(&Number, 3);
pub(super) const QUATERNION: ValueType = Tuple(&Number, 4);
pub(super) const ONE_OR_TWO: ValueType = AnyOf(&[Number, PAIR]);
pub(super) const ONE_OR_THREE: ValueType = AnyOf(&[Number, VECTOR]);
pub(super) const FRACTION: ValueType = ValueType::Between(0, 1);
pub(super) const CONVENTION: ValueType = Choice(&["native", "direct3d", "sector", "z-up", "unreal"]);

/// One key of a table.
pub(super) struct KeySpec {
    pub name: &'static str,
    pub value_type: ValueType,
    pub description: &'static str,
}

/// One kind of TOML table.
pub(in crate::content) struct TableSpec {
    /// The table's name among the schema's definitions.
    pub(super) name: &'static str,
    pub(super) keys: &'static [KeySpec],
    /// Indices of the keys that must be present.
    pub(super) required: &'static [usize],
    /// The exact number of keys that must be present, in a table whose keys are alternatives.
    pub(super) key_count: Option<u32>,
    /// Another table, and those of its own keys that this one takes too.
    pub(super) shared: Option<(&'static TableSpec, KeySelection)>,
}

/// A subset of a table's keys, by index.
pub(super) enum KeySelection {
    Only(&'static [usize]),
    Except(&'static [usize]),
}

/// An enum of one table's keys, as [`tables!`] declares it.
pub(in crate::content) trait Key: Copy {
    /// The table's name among the schema's definitions.
    const NAME: &'static str;
    const TABLE: &'static TableSpec;

    fn from_name(name: &str) -> Option<Self>;

    /// Returns the key's position in its declaration.
    fn index(self) -> usize;

    /// Returns the key as a file spells it.
    fn name(self) -> &'static str {
        Self::TABLE.keys[self.index()].name
    }
}

impl KeySelection {
    pub const fn includes(&self, index: usize) -> bool {
        match self {
            Self::Only(indices) => contains(indices, index),
            Self::Except(indices) => !contains(indices, index),
        }
    }
}

impl TableSpec {
    /// Returns whether the table takes `key`, as its own or as a shared key.
    pub fn takes<K: Key>(&self, key: K) -> bool {
        let is_shared =
            |(base, selection): &(&Self, KeySelection)| base.name == K::NAME && selection.includes(key.index());
        self.name == K::NAME || self.shared.as_ref().is_some_and(is_shared)
    }

    /// Returns the names of all the keys that the table takes.
    pub fn key_names(&self) -> impl Iterator<Item = &'static str> {
        let shared = self.shared.iter().flat_map(|(base, selection)| {
            base.keys.iter().enumerate().filter(|(index, _)| selection.includes(*index)).map(|(_, key)| key)
        });
        shared.chain(self.keys).map(|key| key.name)
    }
}

pub(super) const fn contains(mut indices: &[usize], index: usize) -> bool {
    while let [first, rest @ ..] = indices {
        if *first == index {
            return true;
        }
        indices = rest;
    }
    false
}

/// Returns the words of a list of choices, for a [`ValueType::Choice`].
pub(super) const fn words<T, const N: usize>(choices: &[(&'static str, T); N]) -> [&'static str; N] {
    let (mut words, mut index) = ([""; N], 0);
    while index < N {
        words[index] = choices[index].0;
        index += 1;
    }
    words
}

/// Declares tables: an enum that implements [`Key`] for each, and `TABLES`, which lists them.
///
/// After a table's name may come, in this order: `requires [Key, ..]`, `key_count N`, and
/// `shares OtherKey Only [..]` or `shares OtherKey Except [..]`. See the fields of [`TableSpec`].
macro_rules! tables {
    (@option) => { None };
    (@option $value:expr) => { Some($value) };
    ($(
        $(#[doc = $table_doc:literal])+
        enum $Key:ident = $table:literal
            $(, requires [$($required:ident),+])?
            $(, key_count $count:literal)?
            $(, shares $Base:ident $selection:ident [$($shared:ident),*])?
        {
            $(#[doc = $description:literal] $Variant:ident = $name:literal: $value_type:expr,)*
        }
    )+) => {
        $(
            $(#[doc = $table_doc])+
            #[derive(Clone, Copy)]
            pub(in crate::content) enum $Key {
                $(#[doc = $description] $Variant,)*
            }

            impl Key for $Key {
                const NAME: &'static str = $table;
                const TABLE: &'static super::declaration_macro::TableSpec = &super::declaration_macro::TableSpec {
                    name: $table,
                    keys: &[$(super::declaration_macro::KeySpec {
                        name: $name,
                        value_type: $value_type,
                        description: $description.trim_ascii(),
                    }),*],
                    required: &[$($(Self::$required as usize),+)?],
                    key_count: tables!(@option $($count)?),
                    shared: tables!(@option $(
                        ($Base::TABLE, super::declaration_macro::KeySelection::$selection(&[$($Base::$shared as usize),*]))
                    )?),
                };

                fn from_name(name: &str) -> Option<Self> {
                    match name {
                        $($name => Some(Self::$Variant),)*
                        _ => None,
                    }
                }

                fn index(self) -> usize {
                    match self {
                        $(Self::$Variant => Self::$Variant as usize,)*
                    }
                }
            }
        )+

        pub(super) const TABLES: &[&super::declaration_macro::TableSpec] = &[$($Key::TABLE),+];
    };
}
pub(super) use tables;
