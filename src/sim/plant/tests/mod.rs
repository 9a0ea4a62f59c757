mod arm;
mod sensors;
