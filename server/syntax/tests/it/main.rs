mod lan;
