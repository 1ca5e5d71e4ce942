mod lan;
mod lsql;
