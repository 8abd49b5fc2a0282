-- What a rate's formula rounds with. In floating point 31 minutes times 60 are a hair over 31, which ceil would make 32.
create or replace macro exact_ceil(figure) as ceil(round(figure, 9));
create or replace macro exact_floor(figure) as floor(round(figure, 9));

-- Moving the decimal point brings such a hair back, so it is taken off afterwards.
create or replace macro exact_trunc(figure) as trunc(round(figure, 9)),
    (figure, digits) as trunc(round(figure * 10 ** digits, (9 - digits)::integer)) / 10 ** digits;
create or replace macro exact_round(figure) as round(round(figure, 9)),
    (figure, digits) as round(round(figure * 10 ** digits, (9 - digits)::integer)) / 10 ** digits;
