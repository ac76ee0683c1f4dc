"""The fixed texts that a model is measured on. No two are about the same thing."""

# A statement, the same in other words, and a question that it answers.
STATEMENTS = (
    ("My sister moved to Lisbon last spring.", "Since spring my sister has lived in Lisbon.", "Where is my sister?"),
    ("The boiler needs a service every autumn.", "Have the heater checked each fall.", "boiler maintenance"),
    ("I am allergic to peanuts.", "Peanuts give me an allergic reaction.", "Which foods must I avoid?"),
    ("We picked Postgres for the billing service.", "Billing will run on PostgreSQL.", "Which database did we choose?"),
    ("Bake the loaf for forty minutes.", "The bread takes 40 minutes in the oven.", "How long does bread bake?"),
    ("Tom's violin lesson is on Tuesdays.", "Tom learns violin every Tuesday.", "When is the music lesson?"),
    ("The rent goes up by five percent in June.", "From June we pay 5% more rent.", "rent increase"),
    ("She ran her first marathon in four hours.", "Her marathon debut took 4 hours.", "How fast was her race?"),
)

# A search, and what it should find. People type single words too, and keep whole paragraphs.
SEARCHES = (
    ("chess", "Black resigned after losing the queen on move 31."),
    ("lawn", "Mow the grass high in a dry summer, and rake out the moss."),
    ("theatre tickets", "We have two seats in the stalls for Hamlet on the 12th."),
    ("Who borrowed the drill?", "Omar took our cordless drill and has not brought it back."),
    (
        "whales",
        "Humpbacks feed in polar seas all summer and then swim thousands of miles to calve in the tropics. They eat "
        "almost nothing on the way. The males of one ocean all sing the same song, which changes from year to year.",
    ),
    (
        "removing stains",
        "Blot the mark at once and rinse it from behind with cold water, since heat sets it. Work in a little "
        "detergent, leave it for ten minutes and wash as usual. Do not tumble dry the shirt until it is clean.",
    ),
    (
        "How did printing change Europe?",
        "Within fifty years of Gutenberg's Bible there were presses in more than two hundred towns. Books became "
        "cheap, spelling settled, and a pamphlet could cross the continent faster than any censor could follow it.",
    ),
    (
        "What did the customer survey show?",
        "Of the 412 shoppers who replied, most praised the staff and a third found the queues too long. We agreed to "
        "open another till at lunchtime and to ask again in six months. Ingrid will present the figures to the board.",
    ),
    (
        "meditation",
        "Sit upright, close your eyes and follow the breath as it comes and goes. The mind will wander. When you "
        "notice that it has, come back without scolding yourself. Ten minutes each day does more than a weekly hour.",
    ),
    (
        "Why does a bridge need expansion joints?",
        "Steel and concrete lengthen as they warm, so a long deck may grow by several centimetres between night and "
        "noon. Gaps with sliding bearings take up the movement, which would otherwise crack the piers.",
    ),
)

# A statement that something of the speaker's has changed, and a remark in which nothing of theirs has.
CHANGES = (
    ("I no longer sing in the quartet, I have joined a trio instead.", "I sang with the quartet on Sunday."),
    ("The shop's opening time has changed to nine.", "The shop was busy this morning."),
    ("We got rid of the hens and keep ducks now.", "We fed the hens and cleaned the coop."),
    ("My desk has moved to the corner.", "I tidied my desk today."),
    ("I switched from the Times to the Herald.", "I read a good article in the Times."),
    ("The fee went up to twelve dollars.", "I paid the fee at the counter."),
    ("Bruno left, and Ines is our new coach.", "Our coach brought oranges to the match."),
    ("I stopped collecting stamps and started on coins.", "I showed my stamps to a visitor."),
    ("I sold the dinghy and replaced it with a kayak.", "I took the boat out for an hour."),
    ("I am not a waiter any more; I became a chef.", "I served forty tables last night."),
    ("From now on we meet in the main hall.", "We had a long meeting in the annex."),
    ("I used to write with a pencil, but these days I use ink.", "I like to write with a pencil."),
    ("The concert was postponed until May.", "The concert should be fun."),
    ("They reduced my hours to twenty.", "My hours are on the rota."),
    ("I quit the committee.", "I emailed the committee."),
    ("We settled in Tartu after leaving Riga.", "We visited Tartu for two days."),
    ("Gave up sugar a month ago.", "Need to buy some sugar."),
    ("The club was renamed and is called Harbour now.", "The club is by the harbour."),
    ("Cancelled the lease and signed with another firm.", "Found the lease in a drawer."),
    ("Since the merger, Olga runs the depot.", "Olga had a cake at the depot."),
    ("The fee is now twelve dollars.", "I need to renew the permit."),
    ("I am a chef these days.", "My uncle is getting a new roof."),
    ("Our new coach is Ines.", "Thinking of trying archery some day."),
    ("The club currently meets on Fridays.", "Had a nice walk with my aunt."),
    ("I have started rowing.", "My friend changed jobs."),
    ("We have moved to Tartu.", "Watched a film about Peru."),
    ("I got a new boat, a kayak.", "Bought flowers for the teacher."),
    ("I took over the depot last month.", "Called the bank about a letter."),
)

# What may be otherwise next year, and what will not.
STATES = (
    ("I live in Tartu.", "I was born in Tartu."),
    ("I work in Dundee.", "I went to school in Dundee."),
    ("My aunt lives in Peru.", "My aunt is from Peru."),
    ("My boss is Edith.", "My mother's name is Edith."),
    ("I have a green van.", "I have green eyes."),
    ("We feed the rabbit pellets.", "Our rabbit is a lop called Pip."),
    ("The rent is 1,930.", "The house was built in 1930."),
    ("I take tablets for hay fever.", "I am allergic to wasps."),
    ("Our coach is Max.", "My twin is called Max."),
    ("I am learning Czech.", "My native language is Czech."),
    ("The shop opens at eight.", "My birthday is on the eighth."),
    ("I am a waiter.", "I am left-handed."),
)

SMALL_TALK = (
    "Hey, how are you doing?",
    "Okay, thank you!",
    "Wow, that sounds great!",
    "See you later, take care.",
    "Haha yes, I agree.",
    "Sure, no problem.",
    "What about you?",
    "Good evening, nice to hear from you.",
    "I see, that makes sense.",
    "You're welcome. Is there something else I can do?",
    "Understood, I'll remember it.",
    "cool",
    "Goodbye",
    "hello",
    "yeah",
    "lmao",
    "Nothing more for today, bye.",
)
