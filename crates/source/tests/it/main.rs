mod archives;
mod containers;
mod damage;
mod limits;
mod mail;
mod pack;
mod streams;
