//! Numbers as JSON, without `core::fmt`.

use super::Writer;

impl Writer<'_> {
    /// Writes a whole number.
    #[inline(never)]
    pub fn integer(&mut self, number: u32) {
        if number >= 10 {
            self.integer(number / 10);
        }
        self.put_byte(b'0' + (number % 10) as u8);
    }

    /// Apart from [`Self::integer`], since 64-bit division is a library call on a microcontroller.
    pub(super) fn wide_integer(&mut self, is_negative: bool, magnitude: u64) {
        if is_negative {
            self.put_byte(b'-');
        }
        if magnitude >= 10 {
            self.wide_integer(false, magnitude / 10);
        }
        self.integer((magnitude % 10) as u32);
    }

    /// Writes a number to six decimal places, without the float formatter and its 20 KiB of flash.
    pub fn decimal(&mut self, number: f32) {
        let bits = number.to_bits();
        let exponent = bits >> 23 & 0xFF;
        if exponent >= 127 + 31 {
            return self.reject("a number is not finite, or is over 2^31");
        }
        // The magnitude in fixed point, in two halves: a 64-bit shift is a library call.
        let (mantissa, shift) = (bits << 8 | 1 << 31, 127 + 31 - exponent);
        let whole = mantissa.unbounded_shr(shift);
        let fraction = match shift {
            ..32 => mantissa << (32 - shift),
            _ => mantissa.unbounded_shr(shift - 32),
        };
        let millionths = ((u64::from(fraction) * 1_000_000 + (1 << 31)) >> 32) as u32;
        if number.is_sign_negative() && whole | fraction != 0 {
            self.put_byte(b'-');
        }
        self.integer(whole + millionths / 1_000_000);
        self.put_byte(b'.');
        let mut rest = millionths % 1_000_000;
        loop {
            self.integer(rest / 100_000);
            rest = rest % 100_000 * 10;
            if rest == 0 {
                return;
            }
        }
    }
}
