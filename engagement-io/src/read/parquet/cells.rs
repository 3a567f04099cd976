//! A Parquet column's values, and the text that a CSV file would have for each.

use std::io::Write;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Date32Type, Decimal128Type, Float32Type, Float64Type, Time32MillisecondType, Time64MicrosecondType,
    Time64NanosecondType, TimestampMicrosecondType, TimestampMillisecondType, TimestampNanosecondType,
    UInt32Type, UInt64Type,
};
use arrow_array::{Array, ArrayRef, ArrowPrimitiveType, PrimitiveArray, downcast_integer_array};
use arrow_schema::{DataType, TimeUnit};
use jiff::Timestamp;
use jiff::tz::Offset;

/// Stands for a missing number.
const NULL: i64 = i64::MIN;

pub(crate) enum Cells {
    /// One text, or none, in every row.
    Same(Option<Arc<[u8]>>),
    /// Each row's place in a dictionary.
    Text(Vec<u32>, Words),
    Whole(Vec<i64>),
    /// Seconds since 1970, on a wall clock or in UTC.
    Clock {
        seconds: Vec<i64>,
        is_instant: bool,
    },
    /// Values of a rarer type.
    Written(Vec<String>),
}

/// A dictionary. The word after its last is empty, and stands for a missing value.
#[derive(Clone)]
pub(crate) struct Words(ArrayRef);

impl Words {
    pub(crate) fn len(&self) -> usize {
        self.0.len() + 1
    }

    pub(crate) fn get(&self, at: usize) -> &[u8] {
        match self.0.as_string_opt::<i32>() {
            _ if at >= self.0.len() => &[],
            Some(texts) => texts.value(at).as_bytes(),
            None => self.0.as_binary_opt::<i32>().map_or(&[], |bytes| bytes.value(at)),
        }
    }

    /// Whether it is the very same dictionary, as it is for the batches of one row group.
    pub(crate) fn is(&self, other: &Self) -> bool {
        self.0.to_data().ptr_eq(&other.0.to_data())
    }
}

impl Cells {
    pub(crate) const EMPTY: Self = Self::Same(None);

    pub(super) fn of(array: &ArrayRef) -> Self {
        let clock = |seconds, is_instant| Self::Clock { seconds, is_instant };
        let time_of_day =
            |seconds: i64| format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
        let real = |value: f64| if value.is_nan() { String::new() } else { value.to_string() };
        match array.data_type() {
            DataType::Dictionary(..) => {
                let array = array.as_dictionary::<UInt32Type>();
                Self::Text(
                    values(array.keys(), array.values().len() as u32, |key| key),
                    Words(Arc::clone(array.values())),
                )
            }
            DataType::Timestamp(TimeUnit::Millisecond, zone) => {
                clock(seconds::<TimestampMillisecondType, 1_000>(array), zone.is_some())
            }
            DataType::Timestamp(TimeUnit::Microsecond, zone) => {
                clock(seconds::<TimestampMicrosecondType, 1_000_000>(array), zone.is_some())
            }
            DataType::Timestamp(TimeUnit::Nanosecond, zone) => {
                clock(seconds::<TimestampNanosecondType, 1_000_000_000>(array), zone.is_some())
            }
            DataType::Date32 => {
                clock(values(array.as_primitive::<Date32Type>(), NULL, |day| 86_400 * i64::from(day)), false)
            }
            DataType::Time32(TimeUnit::Millisecond) => {
                written::<Time32MillisecondType>(array, |time| time_of_day(i64::from(time) / 1_000))
            }
            DataType::Time64(TimeUnit::Microsecond) => {
                written::<Time64MicrosecondType>(array, |time| time_of_day(time / 1_000_000))
            }
            DataType::Time64(TimeUnit::Nanosecond) => {
                written::<Time64NanosecondType>(array, |time| time_of_day(time / 1_000_000_000))
            }
            DataType::Boolean => {
                Self::Whole(array.as_boolean().iter().map(|flag| flag.map_or(NULL, i64::from)).collect())
            }
            DataType::Float32 => written::<Float32Type>(array, |value| real(value.into())),
            DataType::Float64 => written::<Float64Type>(array, real),
            &DataType::Decimal128(digits, scale) => written::<Decimal128Type>(array, |value| {
                <Decimal128Type as arrow_array::types::DecimalType>::format_decimal(value, digits, scale)
            }),
            // Hashed ids use all 64 bits.
            DataType::UInt64 => written::<UInt64Type>(array, |id| id.to_string()),
            DataType::FixedSizeBinary(_) => {
                let hex = |id: Option<&[u8]>| {
                    id.unwrap_or_default().iter().map(|byte| format!("{byte:02x}")).collect()
                };
                Self::Written(array.as_fixed_size_binary().iter().map(hex).collect())
            }
            _ => {
                let array = &**array;
                #[allow(clippy::unnecessary_cast)]
                let whole = downcast_integer_array!(array => Some(values(array, NULL, |value| value as i64)), _ => None);
                whole.map_or(Self::EMPTY, Self::Whole)
            }
        }
    }

    /// A row's cell. It may be written into `buffer`.
    pub(crate) fn text<'a>(&'a self, row: usize, buffer: &'a mut Vec<u8>) -> &'a [u8] {
        buffer.clear();
        match self {
            Self::Same(text) => return text.as_deref().unwrap_or_default(),
            Self::Text(keys, words) => return words.get(keys[row] as usize),
            Self::Written(texts) => return texts[row].as_bytes(),
            Self::Whole(numbers) | Self::Clock { seconds: numbers, .. } if numbers[row] == NULL => {}
            Self::Whole(numbers) => buffer.extend(itoa::Buffer::new().format(numbers[row]).bytes()),
            Self::Clock { seconds, is_instant } => {
                _ = match Timestamp::from_second(seconds[row]) {
                    Ok(instant) if *is_instant => write!(buffer, "{instant}"),
                    Ok(instant) => write!(buffer, "{}", Offset::UTC.to_datetime(instant)),
                    Err(_) => write!(buffer, "{} seconds after 1970", seconds[row]),
                };
            }
        }
        buffer
    }
}

fn values<T: ArrowPrimitiveType, V: Copy>(
    array: &PrimitiveArray<T>,
    null: V,
    convert: impl Fn(T::Native) -> V,
) -> Vec<V> {
    match array.null_count() {
        0 => array.values().iter().map(|&value| convert(value)).collect(),
        _ => array.iter().map(|value| value.map_or(null, &convert)).collect(),
    }
}

fn seconds<T: ArrowPrimitiveType<Native = i64>, const PER_SECOND: i64>(array: &ArrayRef) -> Vec<i64> {
    values(array.as_primitive::<T>(), NULL, |ticks| ticks.div_euclid(PER_SECOND))
}

fn written<T: ArrowPrimitiveType>(array: &ArrayRef, write: impl Fn(T::Native) -> String) -> Cells {
    Cells::Written(
        array.as_primitive::<T>().iter().map(|value| value.map(&write).unwrap_or_default()).collect(),
    )
}
