mod classic;
mod crowds;
mod frame;
mod ott;
mod paper;
mod shorthands;
