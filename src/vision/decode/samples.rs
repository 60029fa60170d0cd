//! From 16-bit samples to 8. A message does not say that its sensor fills only the low 10 or 12 bits.

const SENSOR_BITS: [u32; 5] = [8, 10, 12, 14, 16];

#[derive(Default)]
pub struct Samples {
    /// Of all the camera's pictures so far, so that a covered lens gives a dark picture and not amplified noise.
    brightest: u16,
}

impl Samples {
    pub fn narrowed(&mut self, bytes: &[u8], is_bigendian: bool) -> Vec<u8> {
        let read = if is_bigendian { u16::from_be_bytes } else { u16::from_le_bytes };
        let samples = || bytes.as_chunks().0.iter().map(|pair| read(*pair));
        self.brightest = samples().fold(self.brightest, u16::max);
        let used = u16::BITS - self.brightest.leading_zeros();
        let bits = SENSOR_BITS.into_iter().find(|bits| *bits >= used).unwrap_or(u16::BITS);
        samples().map(|sample| (sample >> (bits - u8::BITS)) as u8).collect()
    }
}
