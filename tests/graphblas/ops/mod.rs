mod assign;
mod elementwise;
mod indexing;
mod shapes;
