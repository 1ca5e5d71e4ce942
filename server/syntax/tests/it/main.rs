mod lan;
mod lsql;
mod ott;
