"""Model-written seed lists for recognising personal names in the major Latin-script languages."""

GIVEN_NAMES = frozenset(
    """
    Aaron Abdul Abigail Adam Adrian Adriana Agnes Agnieszka Ahmad Ahmed Aisha Akira Alain Alan Albert
    Alberto Alejandra Alejandro Alessandro Alex Alexander Alexandra Alexandre Alexei Alfred Ali Alice Alicia
    Alison Amanda Amelia Amir Amit Amy Ana Anders André Andrea Andreas Andrei Andrés Andrew Andrzej Andy
    Angela Anil Anita Ann Anna Anne Anthony Antoine Anton Antonio António Arjun Arnold Arthur Ashley Barbara
    Barry Beatriz Ben Benjamin Bernard Bernd Beth Betty Beverly Birgit Bob Bobby Boris Brad Brandon Brenda
    Brian Brigitte Bruce Bruno Bryan Camille Carl Carla Carlo Carlos Carmen Carol Caroline Carolyn Catherine
    Charles Charlie Charlotte Cheryl Chiara Chloe Chris Christina Christine Christoph Christophe Christopher
    Cindy Claire Clara Claude Claudia Colin Craig Cristina Cynthia Dan Daniel Daniela Danielle Danny Dave
    David Deborah Debra Denise Dennis Derek Diana Diane Diego Dieter Dirk Dmitri Dominique Donald Donna
    Doris Dorothy Douglas Dylan Eduardo Edward Elena Elisabeth Elizabeth Ellen Emily Emma Enrique Eric Erik
    Erika Erin Esther Ethan Eugene Eva Evelyn Fatima Felipe Felix Fernando Fiona Florian Frances Francesca
    Francesco Francis Francisco François Françoise Franz Fred Frederick Friedrich Gabriel Gabriela Gary
    Geoffrey Georg George Gerald Gerhard Giovanni Giulia Giuseppe Gloria Gordon Graham Greg Gregory
    Guillaume Günter Hannah Hans Harold Harry Hassan Heinrich Heinz Helen Hélène Helga Helmut Henri Henry
    Hiroshi Howard Hugh Hugo Ian Ibrahim Igor Ingrid Irene Irina Isaac Isabel Isabella Isabelle Ivan Jacob
    Jacqueline Jacques Jake James Jamie Jane Janet Janice Jason Javier Jean Jeff Jeffrey Jennifer Jenny Jens
    Jeremy Jerry Jesse Jessica Jill Jim Jimmy Joan Joanna João Joe Johan Johann Johannes John Johnny Jonas
    Jonathan Jorge Jose José Josef Joseph Josh Joshua Joyce Juan Judith Judy Julia Julian Julie Julien
    Jürgen Justin Karen Karin Karl Katarzyna Kate Katherine Kathleen Kathryn Kathy Katie Keith Kelly Ken
    Kenji Kenneth Kevin Kimberly Klaus Krzysztof Kurt Kyle Larry Lars Laura Lauren Laurent Lawrence Lena
    Leon Leonard Liam Linda Lisa Liz Lorenzo Louis Louise Luca Lucas Lucía Lucy Luigi Luis Lukas Luke
    Manfred Manuel Marc Marcel Marco Marcus Marek Margaret Maria María Marie Marilyn Mario Markus Marta
    Martha Martin Mary Matt Matteo Matthew Matthias Megan Mehmet Melissa Michael Michel Michelle Miguel Mike
    Mohamed Mohammed Monica Monika Muhammad Mustafa Nancy Natalia Natalie Nathalie Nathan Neil Nicholas
    Nicolas Nicole Nina Noah Olga Oliver Olivia Olivier Omar Oscar Otto Pablo Pamela Paolo Patricia Patrick
    Paul Paula Paulo Pavel Pedro Pete Peter Petra Phil Philip Philippe Pierre Pieter Pilar Piotr Priya
    Rachel Rafael Rahul Raj Ralph Ramón Randy Raúl Raymond Rebecca René Ricardo Richard Rick Robert Roberto
    Roger Ronald Roy Russell Ruth Ryan Sabine Sally Sam Samantha Samuel Sandra Sanjay Sara Sarah Scott Sean
    Sebastian Sergei Sergio Sharon Shirley Silvia Simon Simone Sofia Sofía Sophia Sophie Stanley Stefan
    Stefano Stephanie Stephen Steve Steven Stuart Susan Susanne Sven Sylvie Takashi Tatiana Ted Teresa Terry
    Theresa Thierry Thomas Tim Timothy Tina Tobias Todd Tom Tomasz Tony Tracy Tyler Ursula Uwe Valerie
    Vanessa Victor Victoria Vincent Vladimir Walter Wayne Wei Wendy Werner Wilhelm William Wolfgang Xavier
    Yuki Yusuf Yves Zachary Zoe
    """.split()  # noqa: SIM905
)

# Each is also an ordinary word, and may begin a label such as "Mark All Read".
AMBIGUOUS_GIVEN_NAMES = frozenset(
    """
    Amber Ángel April Bill Blanca Carrie Chase Christian Chuck Crystal Daisy Dawn Dean Dolores Don Drew
    Ernst Esperanza Eve Faith Frank Gene Grace Grant Guy Hazel Heather Holly Hope Iris Ivy Jack Jan Joy June
    Kim Lee Lily Luz Mark Max May Mercedes Nick Norman Pat Penny Ray Rob Robin Rosa Rose Ruby Sandy Sue
    Violet Will
    """.split()  # noqa: SIM905
)

# Common surnames that are also ordinary words in English, German, French, Spanish, Italian or Portuguese.
WORD_SURNAMES = frozenset(
    """
    Archer Baker Banks Barber Bell Berry Bird Bishop Black Brewer Bridges Brooks Brown Burns Bush Butler
    Carpenter Carter Castle Chambers Church Cook Cooper Cross Day Fisher Ford Foster Fox Freeman Frost
    Gardener Gates Gray Green Grey Hall Hill Hope Hunt Hunter King Knight Lamb Lane Little Long Love Marsh
    Mason May Miller Mills Moon Page Park Parks Porter Potter Powers Price Reed Rice Rivers Rose Sharp
    Shepherd Short Singer Smith Snow Stone Strong Summers Swift Turner Walker Ward Waters Weaver Wells West
    White Winter Wise Wolf Wood Woods Young Bäcker Bauer Berg Braun Fischer Fuchs Hahn Jäger Jung Kaiser
    Klein Koch König Lang Müller Richter Roth Schmidt Schneider Schwarz Sommer Stein Vogel Weber Weiß
    Zimmermann Berger Blanc Boucher Boulanger Brun Chevalier Fontaine Marchand Meunier Petit Roche Roux
    Blanco Bravo Calvo Campos Castillo Cruz Delgado Flores Guerra Guerrero Herrero León Luna Moreno Reyes
    Ríos Rojas Rubio Santos Torres Bianchi Conti Costa Fontana Gallo Greco Neri Rossi Russo Carvalho Coelho
    Pereira Pinto Rocha
    """.split()  # noqa: SIM905
)

HONORIFICS = frozenset("Mr Mrs Ms Miss Dr Prof Herr Herrn Frau Mme Mlle Sr Sra Srta Dra Sig".split())  # noqa: SIM905
