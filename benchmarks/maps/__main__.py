from benchmarks.maps.tables import main

if __name__ == "__main__":
    main()
