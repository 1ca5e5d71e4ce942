mod classic;
mod frame;
mod ott;
mod paper;
mod shorthands;
