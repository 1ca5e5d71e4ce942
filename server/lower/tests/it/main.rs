mod classic;
mod frame;
