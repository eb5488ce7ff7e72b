//! Reflection for records: the name, type and offset of each field.
//!
//! The `record!` macro declares a struct together with its layout, so the two can't disagree.

use bytemuck::Pod;
use glam::{DVec3, Vec2, Vec3};

use crate::coords::{Cell, SpaceId};

/// The type of one element of a field. Numbers are little-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    U8,
    U16,
    U32,
    U64,
    I64,
    F32,
    F64,
    /// A byte of zero-padded UTF-8.
    Text,
    /// A byte of an encoded `Datum`, whose type is in the same record's `kind` field.
    Datum,
    /// A `BlobId`.
    Blob,
    Struct(&'static StructLayout),
}

impl Element {
    /// Returns the size in bytes.
    pub const fn size(self) -> usize {
        match self {
            Self::U8 | Self::Text | Self::Datum => 1,
            Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
            Self::Blob => 32,
            Self::Struct(layout) => layout.size,
        }
    }
}

/// The type of a field or of a whole record: one element, or an array of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FieldType {
    pub element: Element,
    pub count: usize,
}

impl FieldType {
    /// Returns the size in bytes.
    pub const fn size(self) -> usize {
        self.element.size() * self.count
    }

    pub(super) const fn one(element: Element) -> Self {
        Self { element, count: 1 }
    }
}

/// One field of a struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FieldLayout {
    pub name: &'static str,
    /// The offset in bytes from the start of the struct.
    pub offset: usize,
    pub ty: FieldType,
}

impl FieldLayout {
    /// Returns this field's part of a struct's bytes.
    ///
    /// # Panics
    /// If `record` is shorter than the struct.
    pub fn bytes<'a>(&self, record: &'a [u8]) -> &'a [u8] {
        &record[self.offset..][..self.ty.size()]
    }

    /// Returns whether the field is padding, which holds no data.
    pub fn is_reserved(&self) -> bool {
        self.name == "reserved"
    }
}

/// A struct with named fields.
#[derive(Debug, PartialEq, Eq)]
pub struct StructLayout {
    pub name: &'static str,
    /// The size in bytes.
    pub size: usize,
    pub fields: &'static [FieldLayout],
}

/// A type that can be a record, or a field of one.
pub(super) trait WireType: Pod {
    const TYPE: FieldType;
}

impl<T: WireType, const N: usize> WireType for [T; N]
where
    Self: Pod,
{
    const TYPE: FieldType = FieldType { element: T::TYPE.element, count: T::TYPE.count * N };
}

/// Describes the types that are declared outside this folder.
macro_rules! foreign_types {
    ($($ty:ty = $element:ident * $count:literal;)*) => {$(
        impl WireType for $ty {
            const TYPE: FieldType = FieldType { element: Element::$element, count: $count };
        }
        const _: () = assert!(<$ty>::TYPE.size() == size_of::<$ty>());
    )*};
}

foreign_types! {
    u8 = U8 * 1;
    u16 = U16 * 1;
    u32 = U32 * 1;
    u64 = U64 * 1;
    i64 = I64 * 1;
    f32 = F32 * 1;
    f64 = F64 * 1;
    Vec2 = F32 * 2;
    Vec3 = F32 * 3;
    DVec3 = F64 * 3;
    Cell = I64 * 3;
    SpaceId = U32 * 1;
}

/// Declares a struct or a newtype, and implements [`WireType`] for it.
///
/// Write `as Text` or `as Datum` after the type of a byte array that holds text or a value.
macro_rules! record {
    (
        $(#[$attribute:meta])*
        pub struct $name:ident { $($(#[$field_attribute:meta])* pub $field:ident: $ty:ty $(as $element:ident)?,)* }
    ) => {
        $(#[$attribute])*
        pub struct $name {
            $($(#[$field_attribute])* pub $field: $ty,)*
        }

        const _: () = {
            use $crate::wire::layout::{Element, FieldLayout, FieldType, StructLayout, WireType};

            impl WireType for $name {
                const TYPE: FieldType = FieldType::one(Element::Struct(&StructLayout {
                    name: stringify!($name),
                    size: size_of::<$name>(),
                    fields: &[$(FieldLayout {
                        name: stringify!($field),
                        offset: std::mem::offset_of!($name, $field),
                        ty: record!(@type $ty $(as $element)?),
                    },)*],
                }));
            }
        };
    };
    ($(#[$attribute:meta])* pub struct $name:ident(pub $inner:ty);) => {
        $(#[$attribute])*
        pub struct $name(pub $inner);

        impl $crate::wire::layout::WireType for $name {
            const TYPE: $crate::wire::layout::FieldType = <$inner as $crate::wire::layout::WireType>::TYPE;
        }
    };
    (@type $ty:ty) => { <$ty as WireType>::TYPE };
    (@type $ty:ty as $element:ident) => { FieldType { element: Element::$element, count: size_of::<$ty>() } };
}
pub(super) use record;

/// Declares an enumeration that later minor versions may extend. A reader must accept any value, so it is an integer
/// with named constants rather than a Rust enum.
macro_rules! open_enum {
    ($(#[$doc:meta])* $name:ident($repr:ty) { $($(#[$value_doc:meta])* $value:ident = $number:expr,)* }) => {
        $crate::wire::layout::record! {
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
            #[repr(transparent)]
            pub struct $name(pub $repr);
        }

        impl $name {
            $($(#[$value_doc])* pub const $value: Self = Self($number);)*
        }
    };
}
pub(super) use open_enum;
