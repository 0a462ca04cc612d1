//! Physical constants in SI, from CODATA 2022.

/// c.
pub const SPEED_OF_LIGHT: f64 = 299_792_458.0;
/// e.
pub const ELEMENTARY_CHARGE: f64 = 1.602_176_634e-19;
/// The mass of an electron.
pub const ELECTRON_MASS: f64 = 9.109_383_713_9e-31;
/// The mass of a proton.
pub const PROTON_MASS: f64 = 1.672_621_925_95e-27;
/// The dalton.
pub const ATOMIC_MASS: f64 = 1.660_539_068_92e-27;
/// ε₀.
pub const VACUUM_PERMITTIVITY: f64 = 8.854_187_818_8e-12;
/// μ₀.
pub const VACUUM_PERMEABILITY: f64 = 1.256_637_061_27e-6;
