//! The declarations of `adios2_c.h` that we use. None changed between ADIOS2 2.7 and 2.12.

use std::ffi::{OsStr, c_char, c_int, c_void};
use std::mem::ManuallyDrop;

pub const MODE_READ: c_int = 2;
pub const MODE_SYNC: c_int = 5;

macro_rules! opaque {
    ($($name:ident),*) => {$(
        #[repr(C)]
        pub struct $name([u8; 0]);
    )*};
}

opaque!(Adios, Io, Engine, Variable);

macro_rules! api {
    ($(fn $name:ident($($argument:ty),*) -> $result:ty;)*) => {
        /// The functions, without their prefix `adios2_`. They return null or a nonzero code on failure.
        pub struct Api {
            $(pub $name: unsafe extern "C" fn($($argument),*) -> $result,)*
        }

        impl Api {
            /// # Safety
            ///
            /// `name` must be a `libadios2_c`, or lack one of its functions and be harmless to load.
            pub unsafe fn load(name: &OsStr) -> Result<Self, libloading::Error> {
                // SAFETY: the caller vouches for the library. It stays loaded, so the pointers stay valid.
                unsafe {
                    let library = ManuallyDrop::new(libloading::Library::new(name)?);
                    Ok(Self {
                        $($name: *library.get(concat!("adios2_", stringify!($name)))?,)*
                    })
                }
            }
        }
    };
}

api! {
    fn init_serial() -> *mut Adios;
    fn finalize(*mut Adios) -> c_int;
    fn declare_io(*mut Adios, *const c_char) -> *mut Io;
    fn set_engine(*mut Io, *const c_char) -> c_int;
    fn open(*mut Io, *const c_char, c_int) -> *mut Engine;
    fn close(*mut Engine) -> c_int;
    fn inquire_variable(*mut Io, *const c_char) -> *mut Variable;
    fn selection_size(*mut usize, *const Variable) -> c_int;
    fn get(*mut Engine, *mut Variable, *mut c_void, c_int) -> c_int;
}
