let found = bank.cover_of(bank.find(hidden));
if found.known && found.class != cover {
    found = unknown(`the ${hidden} is under a ${found.class}, and under no ${cover}`);
}
[step("lift", #{ cover: found })]
