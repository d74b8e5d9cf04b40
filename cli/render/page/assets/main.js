// main: starts each panel of the page.

showSummary();
startTimeline();
startNavigation();
startSearch();
startDetails();
startFlame();
startTables();
startAddress();
